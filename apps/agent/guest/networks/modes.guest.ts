// full: v2 v1
// engines
// timeout: 2400
import assert from "node:assert/strict";
import { chmodSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { cli, run, sh, start, tempDir, useCniPlugins, waitFor } from "@cgwarden/vm/guest";
import { Agent } from "../service/agent-support.ts";
import {
  answerOf,
  assertNoNetworkLeft,
  networkJob,
  networkRemains,
  outputOf,
  PATIENT,
  portOf,
  reach,
  serve,
  stopAll,
  storyOf,
  taskOf,
} from "./support.ts";

const plugins = await useCniPlugins();
const IDLE = "exec sleep 100000";
const [leases, own] = [tempDir(), tempDir()];
const ptp = { type: "ptp", ipMasq: true, ipam: { type: "host-local", subnet: "10.77.0.0/24", dataDir: leases } };
const conflist = (name, ...list) => JSON.stringify({ cniVersion: "1.0.0", name, plugins: list });
const configDir = tempDir({
  "direct.conflist": conflist("direct", { ...ptp, dns: { nameservers: ["10.77.0.1"] } }),
  "fails.conflist": conflist("fails", ptp, { type: "fails" }),
  "hangs.conflist": conflist("hangs", ptp, { type: "hangs" }),
  "lacks.conflist": conflist("lacks", { type: "absent" }),
  "torn.conf": "{",
});
for (const [name, body] of Object.entries({
  fails: `echo '{"code":7,"msg":"no luck"}'; exit 1`,
  hangs: "sleep 9876",
})) {
  writeFileSync(`${own}/${name}`, `#!/bin/sh\n[ "$CNI_COMMAND" = ADD ] || exit 0\n${body}\n`);
  chmodSync(`${own}/${name}`, 0o755);
}
const CNI = `network_interface = "lo"\ncni_path = "${plugins}:${own}"\ncni_config_dir = "${configDir}"`;

async function agentWith(t, client) {
  const agent = new Agent();
  t.after(() => agent.kill("SIGTERM"));
  await agent.start({ client });
  return agent;
}

async function finish(agent) {
  await stopAll(agent);
  await assertNoNetworkLeft(agent.dataDir);
  assert.equal(await sh(`find ${leases} -name '10.*'`), "");
}

const web = (id, network = {}, driver = "raw_exec") =>
  networkJob(id, { DynamicPorts: [{ Label: "http", To: 80 }], ...network }, [taskOf("t", driver, serve(80, id))]);

test("cni/NAME and none, with a resolv.conf that is a symlink, and alloc exec inside", async (t) => {
  const agent = await agentWith(t, CNI);
  await sh("ln -sf /nowhere/resolv.conf /etc/resolv.conf");
  t.after(() => rmSync("/etc/resolv.conf"));
  const script = `cat /etc/resolv.conf; ${serve(80, "direct")}`;
  const network = { Mode: "cni/direct", CNI: { Args: { IP: "10.77.0.4${NOMAD_ALLOC_INDEX}" } } };
  await agent.submit(networkJob("direct", network, [taskOf("t", "exec", script)]));
  const direct = await reach(agent, "direct", "running");
  assert.equal(direct.NetworkStatus.Address, "10.77.0.40");
  assert.equal(await answerOf("10.77.0.40"), "direct");
  assert.equal(outputOf(agent, direct, "t"), "nameserver 10.77.0.1\n");

  await agent.submit(web("none", { Mode: "none", Hostname: "island" }));
  const { ID } = await reach(agent, "none", "running");
  const look = "hostname; grep -c : /proc/net/dev; until busybox wget -qO- 127.0.0.1 2>&-; do sleep 1; done";
  const inside = await run([cli, "alloc", "exec", ID, "sh", "-c", look], { env: { NOMAD_TOKEN: agent.token } });
  assert.equal(inside.output, "island\n1\nnone\n");
  assert.equal(await sh("hostname"), "guest");
  await finish(agent);
});

test("a port is mapped on its host_network alone, and an IPv6 subnet gives a second address", async (t) => {
  await sh("ip addr add 10.88.0.1/32 dev lo; ip addr add 10.99.0.1/32 dev lo");
  const blocks = 'host_network "a" { cidr = "10.88.0.0/16" }\nhost_network "b" { cidr = "10.99.0.0/16" }';
  const agent = await agentWith(t, `${CNI}\n${blocks}\nbridge_network_subnet_ipv6 = "fd00:a110:c8::/80"`);
  for (const HostNetwork of ["a", "b"])
    await agent.submit(
      web(HostNetwork, { DynamicPorts: [], ReservedPorts: [{ Label: "http", Value: 8080, To: 80, HostNetwork }] }),
    );
  const { NetworkStatus } = await reach(agent, "a", "running");
  assert.deepEqual([await answerOf("10.88.0.1:8080"), await answerOf("10.99.0.1:8080")], ["a", "b"]);
  await assert.rejects(fetch("http://127.0.0.1:8080/"));
  assert.equal(await answerOf(`[${NetworkStatus.AddressIPv6}]`), "a");
  await finish(agent);
});

test("a full subnet, and a plugin that fails or hangs, each give an event and hold up nobody else", async (t) => {
  const agent = await agentWith(t, `${CNI}\nbridge_network_subnet = "172.26.64.0/30"\ncni_timeout = "100s"`);
  await agent.submit(networkJob("hangs", { Mode: "cni/hangs" }, [taskOf("t", "raw_exec", IDLE)]));
  await waitFor(() => sh("pgrep -f '^sleep 9876'"), PATIENT);
  await agent.submit(web("first"));
  const first = await reach(agent, "first", "running");
  assert.equal((await agent.allocation("hangs")).ClientStatus, "pending");
  await agent.submit(web("second"));
  await agent.submit(web("fails", { Mode: "cni/fails" }));
  assert.match(
    storyOf(await reach(agent, "second", "failed")),
    /no IP addresses.*subnet is full.*bridge_network_subnet/,
  );
  assert.match(storyOf(await reach(agent, "fails", "failed")), /network "fails": the CNI plugin fails failed: no luck/);
  assert.match(storyOf(await reach(agent, "hangs", "failed")), /plugin hangs gave no answer in 1m40s \(cni_timeout\)/);
  assert.equal(await sh("pgrep -f '^sleep 9876' || true"), "");
  assert.equal(await answerOf(`127.0.0.1:${portOf(first, "http")}`), "first");
  await finish(agent);
});

test("what is missing shows in the node's attributes, in a waiting job and in doctor", async (t) => {
  const client = `cni_path = "${tempDir()}"\ncni_config_dir = "${configDir}"`;
  const agent = await agentWith(t, client);
  const [{ Attributes }] = await agent.call("nodes");
  assert.deepEqual(
    Object.keys(Attributes).filter((name) => /cni|bridge/.test(name)),
    [],
  );
  await agent.submit(web("waits"));
  const status = await run([cli, "job", "status", "waits"], { env: { NOMAD_TOKEN: agent.token } });
  assert.match(status.output, /"bridge" is unavailable: \S+ lacks bridge, firewall, .* or set cni_path/);
  const findingsWith = async (text) => {
    const { stdout } = await run([cli, "doctor", "--json", "--config", tempDir({ "a.hcl": `client {\n${text}\n}` })]);
    return JSON.parse(stdout).findings.map(({ id, subject }) => `${id} ${subject}`);
  };
  assert.ok((await findingsWith(client)).includes("missing-cni-plugins bridge"));
  assert.deepEqual(await findingsWith(CNI), ["missing-cni-plugins cni/lacks", `bad-cni-config ${configDir}/torn.conf`]);
});

test("run maps its ports on loopback, and the next run clears the network of one that was killed", async () => {
  const file = (type, script) =>
    `${tempDir({
      "job.json": JSON.stringify({
        Job: networkJob(
          "j",
          { ReservedPorts: [{ Label: "http", Value: 8099, To: 80, HostNetwork: "public" }] },
          [taskOf("t", "exec", script)],
          { Type: type },
        ),
      }),
    })}/job.json`;
  const killed = start([cli, "run", file("service", serve(80, "run"))]);
  assert.equal(await answerOf("127.0.0.1:8099"), "run");
  await killed.stop("SIGKILL");
  assert.notDeepEqual(await networkRemains(), []);
  const { code, output } = await run([cli, "run", file("batch", "readlink /proc/self/ns/net")]);
  assert.equal(code, 0, output);
  assert.match(output, /and 1 networks; cleared.*net:\[\d+]/s);
  assert.ok(!output.includes(readlinkSync("/proc/self/ns/net")));
  await assertNoNetworkLeft();
});
