import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { statusOf } from "../../src/hooks/network/result.ts";
import { withDns } from "../../src/model/name-files.ts";
import { eventually, until } from "../support/task-launches.ts";
import { networkRig, RESULT } from "./network-rig.ts";

const BRIDGE = 'mode = "bridge"';
const ADDS = ["ADD bridge", "ADD firewall", "ADD portmap"];
const DELS = ["DEL portmap", "DEL firewall", "DEL bridge"];
const on = (command, body) => `if [ $CNI_COMMAND = ${command} ]; then ${body}; fi`;

test("a bridge is made with Nomad's names, and undone in reverse", async () => {
  const rig = networkRig();
  const hook = rig.boot()(`${BRIDGE}\ncni { args = { mine = "\${NOMAD_GROUP_NAME}", NOMAD_JOB_ID = "forged" } }`);
  expect((await hook.start()).network).toEqual({
    namespacePath: "/ns/a1",
    address: "172.26.64.2",
    interfaceName: "eth0",
  });
  expect(rig.reported).toEqual([{ InterfaceName: "eth0", Address: "172.26.64.2", AddressIPv6: "", DNS: null }]);
  expect(rig.calls()).toEqual(ADDS);
  expect(rig.request("ADD", "bridge")).toMatchObject({
    ...{ name: "nomad", cniVersion: "0.4.0", bridge: "nomad", ipMasq: true },
    ipam: { ranges: [[{ subnet: "172.26.64.0/20" }]], dataDir: "/var/run/cni" },
  });
  expect(rig.request("ADD", "portmap").runtimeConfig.portMappings).toEqual(
    ["tcp", "udp"].map((protocol) => ({ hostPort: 20001, containerPort: 80, protocol })),
  );
  expect(rig.read("ADD-bridge.env")).toContain(
    "CNI_ARGS=IgnoreUnknown=true;NOMAD_JOB_ID=j;mine=g;NOMAD_REGION=global;NOMAD_NAMESPACE=default;NOMAD_GROUP_NAME=g;NOMAD_ALLOC_ID=a1\n",
  );
  expect(rig.read("iptables.log")).toContain("-A NOMAD-ADMIN -o nomad -d 172.26.64.0/20 -j ACCEPT\n");
  await hook.stop();
  expect([rig.calls(), rig.request("DEL", "firewall").prevResult, rig.remains()]).toEqual([DELS, RESULT, []]);
});

test("with a host_network a port is mapped on its address alone, and a name with ; or = is kept from the plugins", async () => {
  const rig = networkRig({ hostNetworks: { back: {} } });
  const Ports = [{ Label: "same", Value: 20001, To: -1, HostIP: "10.0.0.5" }];
  await rig.boot()(BRIDGE, { Ports, JobID: "a;IP=10.0.0.1" }).start();
  expect(rig.request("ADD", "portmap").runtimeConfig.portMappings[0]).toMatchObject({
    containerPort: 20001,
    hostIP: "10.0.0.5",
  });
  expect(rig.read("ADD-bridge.env")).not.toMatch(/IP=10|NOMAD_JOB_ID/);
});

test("the next agent finds the network as it is, and undoes it by the settings that made it", async () => {
  const rig = networkRig();
  const given = await rig.boot()(BRIDGE).start();
  rig.calls();
  rig.network.bridgeName = "other";
  const hook = rig.boot()(BRIDGE);
  expect([await hook.restore({}), await hook.start(), rig.calls()]).toEqual([given, given, []]);
  await hook.stop();
  expect(rig.request("DEL", "bridge").bridge).toBe("nomad");
});

test("after a reboot the old lease is given back without naming its address, which may be another's by now", async () => {
  const rig = networkRig();
  await rig.boot()(BRIDGE).start();
  rig.calls();
  rig.made.clear();
  const hook = rig.boot({ bootId: "second" })(BRIDGE);
  expect(await hook.restore({})).toEqual({});
  await hook.start();
  expect([rig.calls(), rig.request("DEL", "firewall").prevResult]).toEqual([[...DELS, ...ADDS], undefined]);
  expect(rig.read("DEL-bridge.env")).toContain("CNI_NETNS=\n");
});

test("masquerade rules that a lost namespace leaves are removed, and nobody else's", async () => {
  const rig = networkRig();
  const hook = rig.boot()(BRIDGE, { ID: "6b235529-8111-4bbe-520b-d639b1d2a94e" });
  await hook.start();
  rig.made.clear();
  // The reference plugin names the chain of that id so.
  const chain = "CNI-50e58ea77dc52e0c731e3799";
  const rules = [chain, "CNI-other"].map(
    (name) => `-N ${name}\n-A POSTROUTING -s 172.26.64.2/32 -m comment -j ${name}\n`,
  );
  writeFileSync(`${rig.directory}/iptables.rules`, rules.join(""));
  await hook.stop();
  expect(rig.read("iptables.log").match(/-[DFX] .*/g)).toEqual([
    `-D POSTROUTING -s 172.26.64.2/32 -m comment --comment name: "nomad" id: "6b235529-8111-4bbe-520b-d639b1d2a94e" -j ${chain}`,
    `-F ${chain}`,
    `-X ${chain}`,
  ]);
});

test("a plugin that the last agent left at work ends before anything is undone", async () => {
  const rig = networkRig();
  rig.plugin("firewall", on("ADD", `${until("go")}; echo ended >>calls; exit 1`));
  const cutShort = rig
    .boot()(BRIDGE, { ID: `stray-${process.pid}` })
    .start()
    .catch(() => {});
  await eventually(() => rig.read("calls")).toContain("ADD firewall");
  const stopping = rig
    .boot()(BRIDGE, { ID: `stray-${process.pid}` })
    .stop();
  setTimeout(() => writeFileSync(`${rig.directory}/go`, ""), 300);
  await Promise.all([cutShort, stopping]);
  expect([rig.calls(), rig.remains()]).toEqual([["ADD bridge", "ADD firewall", "ended", ...DELS.slice(1)], []]);
});

test.each([
  [
    `echo '{"code":999,"msg":"failed to allocate for range 0: no IP addresses available"}'; exit 1`,
    /no IP addresses available. The subnet is full.*bridge_network_subnet/,
  ],
  ["echo panic >&2; exit 2", /cannot join the network "nomad": the CNI plugin bridge failed: panic/],
  ["exit 3", /failed with exit status 3/],
  ["echo hello; exit", /answered with "hello", which is no result/],
  ["sleep 60", /gave no answer in 2s \(cni_timeout\), and was killed/],
  ["exec yes", /the CNI plugin bridge (failed: y y y|gave no answer)/],
])(
  "a plugin that does %j fails the start for now, and does not keep the allocation from ending",
  async (body, message) => {
    const rig = networkRig({ cniTimeoutMs: 2000 });
    rig.plugin("bridge", `${on("DEL", "exit 1")}; ${body}`);
    const hook = rig.boot()(BRIDGE);
    await expect(hook.start()).rejects.toMatchObject({ name: "PassingError", message: expect.stringMatching(message) });
    await hook.stop();
    expect([rig.calls(), rig.remains()]).toEqual([["ADD bridge", "DEL bridge"], []]);
    expect(rig.events).toEqual([expect.stringMatching(/cannot leave the network/)]);
  },
);

test("a plugin that cannot undo its work is asked again, and those that have are not", async () => {
  const rig = networkRig();
  const hook = rig.boot()(BRIDGE);
  await hook.start();
  rig.calls();
  rmSync(`${rig.bin}/bridge`);
  await expect(hook.stop()).rejects.toThrow(/the CNI plugin bridge is not in .*; install/);
  rig.plugin("bridge");
  await rig.boot()(BRIDGE).stop();
  expect([rig.calls(), rig.remains()]).toEqual([DELS, []]);
});

test("a plugin that hangs holds up neither another allocation nor its own stop", async () => {
  const rig = networkRig();
  rig.plugin("bridge", on("ADD", "[ $CNI_CONTAINERID != a1 ] || sleep 60"));
  const [hookFor, stop] = [rig.boot(), new AbortController()];
  const hook = hookFor(BRIDGE);
  const hanging = hook.start(stop.signal).catch(({ name }) => name);
  await eventually(() => rig.read("calls")).toContain("ADD bridge");
  await hookFor(BRIDGE, { ID: "a2" }).start();
  stop.abort();
  expect(await hanging).toBe("AbortError");
  await hook.stop();
  expect(rig.remains()).toEqual(["a2", "a2"]);
});

test("cni/NAME runs the plugins of the file with that name, and none runs no plugin", async () => {
  const rig = networkRig();
  rig.configure("a.conf", "{");
  rig.configure("b.json", `\ufeff{\r\n"name": "old", "cniVersion": "0.3.1", "type": "loopback", "mtu": 9\r\n}`);
  const hookFor = rig.boot();
  const old = hookFor('mode = "cni/old"');
  await old.start();
  await old.stop();
  expect(rig.request("DEL", "loopback")).toEqual({ name: "old", cniVersion: "0.3.1", type: "loopback", mtu: 9 });
  await expect(hookFor('mode = "cni/new"').start()).rejects.toThrow(
    /no file in .* has that name; cannot read .*a.conf/,
  );
  expect((await hookFor('mode = "none"').start()).network).toEqual({ namespacePath: "/ns/a1", address: "" });
  expect([rig.calls(), rig.read("iptables.log")]).toEqual([["ADD loopback", "DEL loopback"], ""]);
});

test("hostname and dns become files to mount, and dns needs no namespace and no root", async () => {
  const rig = networkRig();
  const filesOf = ({ mounts }) =>
    Object.fromEntries(mounts.map(({ source, target }) => [target, readFileSync(source, "utf8")]));
  const named = await rig.boot()(`${BRIDGE}\nhostname = "web-\${NOMAD_ALLOC_INDEX}"`).start();
  expect(named.network.hostname).toBe("web-0");
  expect(filesOf(named)).toEqual({ "/etc/hosts": expect.stringMatching(/^172.26.64.2 web-0\n.*localhost/s) });
  const hook = rig.boot({ isRoot: false })('dns { servers = ["${NOMAD_IP_http}"] }', {
    ID: "a2",
    isolated: [true, false],
  });
  expect(filesOf(await hook.start())["/etc/resolv.conf"].match(/nameserver.*/g)).toEqual(["nameserver 10.0.0.5"]);
  expect(rig.events).toEqual([expect.stringMatching(/dns does not apply to a raw_exec task.*: t1$/)]);
  await hook.stop();
  expect(rig.remains()).toEqual(["a1", "a1"]);
});

test.each([
  [`${BRIDGE}\nhostname = "a b"`, {}, /the hostname "a b" is no DNS name/],
  [`${BRIDGE}\nhostname = "\${NOMAD_NOTHING}"`, {}, /is no DNS name/],
  ['dns { servers = ["dns.example"] }', {}, /dns { servers } takes IP addresses/],
  ['dns { searches = ["a\\nnameserver 1.1.1.1"] }', {}, /takes domains/],
  ['dns { options = ["ndots:1"] }', { isolated: [false] }, /does not apply to a raw_exec task.*use exec/],
  [`${BRIDGE}\ncni { args = { a = "1;IP=2" } }`, {}, /argument "a" cannot have a ";"/],
])("%j is refused before anything is made", async (block, options, message) => {
  const rig = networkRig();
  await expect(rig.boot()(block, options).start()).rejects.toMatchObject({
    name: "UserError",
    message: expect.stringMatching(message),
  });
  expect(rig.remains()).toEqual([]);
});

test("each list of dns replaces only its own kind of line", () => {
  const base = "# made by hand\nnameserver 10.0.0.1\nnameserver 10.0.0.2\ndomain lab\noptions edns0";
  expect(withDns(base, { Searches: ["a", "b"] })).toBe(
    "nameserver 10.0.0.1\nnameserver 10.0.0.2\nsearch a b\noptions edns0\n",
  );
  expect(withDns(base, { Servers: ["::1"], Options: [] })).toBe("nameserver ::1\ndomain lab\noptions edns0\n");
});

test.each([
  [{ ip4: { ip: "10.0.0.2/24" } }, "eth0 10.0.0.2 "],
  [{ ips: [{ address: "fd00::2/64" }] }, "eth0 fd00::2 fd00::2"],
  [
    {
      interfaces: [{ name: "br0" }, { name: "lo", sandbox: "/ns" }, { name: "net1", sandbox: "/ns" }],
      ips: ["10.0.0.1/8", "127.0.0.1/8", "10.0.0.2/8"].map((address, index) => ({ address, interface: index })),
    },
    "net1 10.0.0.2 ",
  ],
])("the result %j gives %j", (result, expected) => {
  const { InterfaceName, Address, AddressIPv6 } = statusOf(result);
  expect(`${InterfaceName} ${Address} ${AddressIPv6}`).toBe(expected);
});
