// full: v2
// nomad: 1.11.3
// engines
// timeout: 1500
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { parseJob } from "@cgwarden/jobspec";
import { startDocker, tempDir, waitFor } from "@cgwarden/vm/guest";
import { startNomad } from "../real-nomad.ts";
import { ContainerAgent, IMAGE } from "./support.ts";

const engine = await startDocker();
await engine.makeImage(IMAGE);
const IPAM = { Config: [{ Subnet: "10.77.0.0/24" }, { Subnet: "fd00:77::/64" }] };
await engine.call("POST", "/networks/create", { Name: "custom", EnableIPv6: true, IPAM });

const folder = tempDir({ "seccomp.json": '{\n  "defaultAction": "SCMP_ACT_ALLOW"\n}\n' });
const Job = parseJob(readFileSync("every-key.nomad.hcl"), { vars: { folder } });
const PLUGIN = `plugin "docker" {
  config {
    endpoint         = "${engine.endpoint}"
    allow_privileged = true
    allow_caps       = ["chown", "kill", "mknod", "setgid", "setuid", "net_admin", "sys_nice"]
    extra_labels     = ["job*", "task*", "namespace"]
    pids_limit       = 500
    volumes { enabled = true }
    logging {
      type = "local"
      config { max-file = "3" }
    }
  }
}`;

/** We place the container, and keep it to its cores from above. Nomad's quota depends on its own idea of the CPU's speed. */
const OURS_TO_CHOOSE = ["CgroupParent", "CpusetCpus", "CpuQuota", "CpuShares"];
/**
 * The agent's folder for a workload's socket, the CPU's speed again, and Nomad's blank for no cores. Then those that we
 * set for both kinds of port, and Nomad only for a group's or only for a task's.
 */
const OTHER_VARIABLES =
  /^NOMAD_(UNIX_ADDR=|CPU_LIMIT=|CPU_CORES= $|IPv4_(http|same)=|(ALLOC_PORT|HOST_ADDR|HOST_IP)_(admin|db)=)/;

/** Empty is empty, however it is spelt. */
function plain(value) {
  if (typeof value !== "object" || value === null) return value || undefined;
  const entries = Object.entries(value).flatMap(([key, item]) =>
    plain(item) === undefined ? [] : [[key, plain(item)]],
  );
  if (entries.length === 0) return undefined;
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

async function describeContainers(dataDir) {
  const listed = await waitFor(
    async () => {
      const found = await engine.call("GET", "/containers/json");
      return found.length === 3 && found;
    },
    { timeoutMs: 240_000, intervalMs: 2000 },
  );
  const described = {};
  for (const { Id, Labels } of listed) {
    const allocation = Labels["com.hashicorp.nomad.alloc_id"];
    const text = JSON.stringify(await engine.call("GET", `/containers/${Id}/json`))
      .replaceAll(dataDir, "DATA")
      .replaceAll(allocation, "ALLOC")
      .replaceAll(allocation.slice(0, 8), "SHORT")
      .replaceAll(Id.slice(0, 12), "ID");
    const { Name, Config, HostConfig, NetworkSettings } = JSON.parse(text);
    Config.Env = Config.Env.filter((pair) => !OTHER_VARIABLES.test(pair)).sort();
    Config.ExposedPorts = Object.keys(Config.ExposedPorts ?? {});
    for (const label of ["cgwarden.run", "cgwarden.node_id"]) delete Config.Labels[label];
    const hasQuota = HostConfig.CpuQuota > 0;
    for (const field of OURS_TO_CHOOSE) delete HostConfig[field];
    HostConfig.Ulimits?.sort((a, b) => a.Name.localeCompare(b.Name));
    for (const field of ["CapAdd", "CapDrop"])
      HostConfig[field] = HostConfig[field]?.map((name) => name.toLowerCase().replace(/^cap_/, ""));
    const { IPAMConfig, Aliases, MacAddress } = NetworkSettings.Networks.custom ?? {};
    described[Name] = plain({ Config, HostConfig, hasQuota, IPAMConfig, Aliases, MacAddress });
  }
  return described;
}

test("for every key, our container is described as the one that Nomad makes", async (t) => {
  const dataDir = tempDir();
  const more = `client { options = { "driver.allowlist" = "docker" } }\n${PLUGIN}`;
  const nomad = await startNomad("1.11.3", { dataDir, more });
  const ask = (method, path, body) => fetch(`http://127.0.0.1:4646/v1/${path}`, { method, body: JSON.stringify(body) });
  assert.equal((await ask("POST", "jobs", { Job })).status, 200);
  const theirs = await describeContainers(dataDir).catch((error) =>
    assert.fail(`${error}\n${nomad.agent.output().slice(-4000)}`),
  );
  await ask("DELETE", "job/keys");
  await waitFor(async () => (await engine.call("GET", "/containers/json?all=1")).length === 0, { timeoutMs: 120_000 });
  await nomad.agent.stop("SIGKILL");

  const agent = new ContainerAgent(engine);
  t.after(() => agent.kill("SIGTERM"));
  await agent.start({ client: 'network_interface = "lo"', more: PLUGIN });
  await agent.submit(Job);
  const ours = await describeContainers(agent.dataDir).catch((error) =>
    assert.fail(`${error}\n${agent.process.output()}`),
  );
  assert.deepEqual(ours, theirs);
  await agent.stopAll();
});
