// full: v2 v1 systemd
// nomad: 1.6.3 1.11.3
// engines
// memory: 4096
// kernel-args: apparmor=0
// timeout: 1800
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { cgroupRoot, layout, nomadPath, run, waitFor } from "@cgwarden/vm/guest";
import { ClientNode } from "../../test/cluster/client-node.ts";
import { Servers } from "../../test/cluster/servers.ts";
import { startNomad } from "../real-nomad.ts";
import { coresOf, taskCgroups } from "../service/agent-support.ts";
import { ContainerAgent, containerJob } from "./support.ts";
import { assertThreeRun, JOB_FILE, startEngineWithMirror } from "./three-containers.ts";

const engine = await startEngineWithMirror();
const isEmpty = async () => (await engine.call("GET", "/containers/json?all=1")).length === 0;

async function runWithStockCli(t) {
  const agent = new ContainerAgent(engine);
  t.after(() => agent.kill("SIGTERM"));
  await agent.start({ client: 'node_pool = "platforms"\ncpu_total_compute = 8000' });
  const nomad = async (...words) => {
    const { code, output } = await run([nomadPath("1.11.3"), ...words], {
      env: { NOMAD_TOKEN: agent.token, NOMAD_NAMESPACE: "platforms" },
    });
    assert.equal(code, 0, output);
    return output;
  };
  assert.match(await nomad("job", "run", JOB_FILE), /Deployment completed successfully/);
  await assertThreeRun(engine);
  const [{ ID }] = await agent.call("job/shop/allocations?namespace=platforms");
  assert.match(await nomad("alloc", "status", ID), /Downloading image nginx:latest/);
  assert.equal(await nomad("alloc", "logs", ID), "up\n");
  assert.equal(await nomad("alloc", "exec", "-i=false", ID, "sh", "-c", "echo $NOMAD_NAMESPACE"), "platforms\n");
  await nomad("job", "stop", "shop");
  await waitFor(isEmpty);
}

test("the stock CLI runs three containers from a registry on the local agent", async (t) => {
  await runWithStockCli(t);
  await waitFor(async () => (await taskCgroups()).length === 0);
});

if (layout === "v1") {
  test("and on a tree that Nomad 1.6 left with reserved and shared, with its tasks alive and no reboot", async (t) => {
    const { agent, runJob } = await startNomad("1.6.3");
    const [sharer, owner] = await Promise.all([
      runJob("raw", "exec", 9001),
      runJob("pinned", "exec", 9002, { Cores: 1 }),
    ]);
    await agent.stop("SIGKILL");
    const ownedCore = coresOf(owner);
    const oldFolders = () => ["reserved", "shared"].filter((name) => existsSync(`${cgroupRoot}/cpuset/nomad/${name}`));
    assert.equal(oldFolders().length, 2);
    await runWithStockCli(t);
    assert.deepEqual([oldFolders(), coresOf(owner), coresOf(sharer)], [[], ownedCore, "1-3"]);
  });
}

test("Nomad's servers see an engine that comes later, with its attributes, and place the job then", async (t) => {
  const servers = new Servers("1.11.3");
  const node = new ClientNode(servers, "late", { cgroups: true, config: 'client { node_pool = "platforms" }' });
  t.after(() => Promise.all([node.destroy(), servers.stop()]));
  await engine.stop("SIGTERM");
  await servers.start({ config: 'server { heartbeat_grace = "10m" }' });
  await node.join();
  const described = () => servers.api(`node/${node.id}`);
  assert.equal((await described()).Drivers.docker.Detected, false);
  await servers.api("namespace/platforms", { Name: "platforms" });
  assert.match((await servers.attempt(["job", "run", "-detach", JOB_FILE])).output, /registration successful/);
  await engine.start();
  await assertThreeRun(engine);
  const { Attributes, Drivers, Status } = await described();
  assert.deepEqual([Status, Drivers.docker.Healthy, Attributes["driver.docker.os_type"]], ["ready", true, "linux"]);
  assert.match(Attributes["driver.docker.version"], /^2[06]\./);
  await servers.nomad(["job", "stop", "-detach", "-namespace=platforms", "shop"]);
  await waitFor(isEmpty, { timeoutMs: 120_000 });

  const resources = { Networks: [{ ReservedPorts: [{ Label: "http", Value: 8097 }] }] };
  const config = { image: "nginx:latest", network_mode: "", port_map: [{ http: 80 }] };
  const Job = { ...containerJob("old", "exec httpd -f -h /etc", { resources, config }), NodePool: "platforms" };
  await servers.api("jobs", { Job });
  assert.match(
    await waitFor(async () => (await fetch("http://127.0.0.1:8097/group")).text(), { timeoutMs: 120_000 }),
    /^root:/,
  );
  await servers.api("job/old", undefined, "DELETE");
  await waitFor(isEmpty, { timeoutMs: 120_000 });
});
