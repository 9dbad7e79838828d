import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { defaultAgentConfig, loadAgentConfig } from "../../src/config/index.ts";
import { makeMountPoints } from "../../src/drivers/process/mount-points.ts";
import { findEndpoint } from "../../src/hooks/services/address.ts";
import { FEATURES } from "../../src/node/features.ts";
import { findHostNetworks } from "../../src/node/host-networks.ts";
import { findNetworkSupport } from "../../src/node/network-modes.ts";
import { shellJob, startTestAgent } from "../api/harness.ts";
import { fakeRig } from "../containers/fake-rig.ts";
import { allocationOf, createRig, node, task } from "../support/runner-rig.ts";
import { eventually, taskFolder } from "../support/task-launches.ts";
import { networkRig } from "./network-rig.ts";

function load(...texts) {
  const { logs: folder } = taskFolder();
  for (const [index, text] of texts.entries()) writeFileSync(join(folder, `${index}.hcl`), `client {\n${text}\n}`);
  const { config, warnings } = loadAgentConfig([folder], { env: {} });
  return { network: config.client.network, warnings };
}

test("the settings load as Nomad's do, and each file adds its host networks", () => {
  const { network, warnings } = load(
    'cni_path = "/a:/b"\nbind_wildcard_default_host_network = false\nhost_network "x" { cidr = "10.0.0.0/8, fd00::/8" }',
    'host_network "y" {\ninterface = "{{ GetPrivateInterfaces }}"\nreserved_ports = "22,80-81"\n}',
  );
  expect(network).toMatchObject({
    ...{ cniPath: ["/a", "/b"], bindWildcard: false, bridgeName: "nomad" },
    hostNetworks: { x: { subnets: ["10.0.0.0/8", "fd00::/8"] }, y: { reservedPorts: [22, 80, 81] } },
  });
  expect(warnings).toEqual([expect.stringMatching(/host_network "y" has no address.*template/)]);
});

test.each([
  ['bridge_network_subnet = "172.26.64.0"', /takes a subnet such as/],
  ['bridge_network_subnet_ipv6 = "10.0.0.0/8"', /such as "fd00/],
  ['bridge_network_name = "a-name-that-is-too-long"', /up to 15 characters/],
  ['host_network { cidr = "10.0.0.0/8" }', /needs a name/],
  ['host_network "a" { interfce = "eth0" }', /Did you mean "interface"/],
])("%s is refused", (text, message) => expect(() => load(text)).toThrow(message));

test("a host network has the best address that fits, and the references that name it", () => {
  const interfaces = { eth0: ["fe80::1", "fd00::1", "10.0.0.5"], eth1: ["fe80::2", "fd00::2"] };
  const listed = Object.fromEntries(
    Object.entries(interfaces).map(([name, all]) => [name, all.map((address) => ({ address }))]),
  );
  const configured = {
    r1: { subnets: [], device: "eth1" },
    ten: { subnets: ["10.0.0.0/8"] },
    away: { subnets: ["10.0.0.0/8"], device: "eth1" },
  };
  const found = findHostNetworks(configured, { address: "127.0.0.1", device: "lo" }, node, listed);
  expect(found.map(({ name, address, references }) => [name, address, ...references].join(" "))).toEqual([
    "r1 fd00::2 ${meta.rack}",
    "ten 10.0.0.5",
    "default 127.0.0.1 ${node.pool}",
  ]);
});

test("the node has a mode only where its plugins are, and their versions as attributes", async () => {
  const rig = networkRig();
  rig.script("bridge", "echo CNI bridge plugin v1.6.2 >&2; echo CNI protocol versions supported: 0.4.0, 1.0.0 >&2");
  rig.script("portmap", "echo CNI portmap plugin version unknown; echo CNI protocol versions supported: 0.4.0, 1.0.0");
  rig.configure("a.conflist", '{"name": "whole", "plugins": [{"type": "bridge"}]}');
  rig.configure("b.conf", '{"name": "half", "type": "bridge", "ipam": {"type": "dhcp"}}');
  rig.configure("c.conf", '{"name": "outside", "type": "../../bin/sh"}');
  const { modes, attributes } = await findNetworkSupport(rig.network, true);
  expect(modes.available).toEqual(["none", "bridge", "cni/whole"]);
  expect(modes.problems).toEqual({ "cni/half": expect.stringMatching(/lacks dhcp; install/) });
  expect(attributes).toEqual({
    "nomad.bridge.hairpin_mode": "false",
    "plugins.cni.version.bridge": "v1.6.2",
    "plugins.cni.version.portmap": "1.0.0",
  });
  expect((await findNetworkSupport(rig.network, false)).modes).toMatchObject({
    available: [],
    otherwise: "it needs root",
  });
});

test("the local scheduler gives a port its host network's address, and says why a job waits", async () => {
  const hostNetworks = { six: { subnets: ["::1/128"], reservedPorts: [81] } };
  const { client } = defaultAgentConfig;
  const agent = await startTestAgent({
    config: { client: { ...client, network: { ...client.network, hostNetworks } } },
  });
  const { resources } = agent.context.node;
  // A host need not have IPv6.
  resources.hostNetworks = [
    { name: "six", address: "::1", references: [], ...hostNetworks.six },
    resources.hostNetworks.at(-1),
  ];
  async function outcomeOf(id, network) {
    const Job = shellJob(id, "exec sleep 60");
    Job.TaskGroups[0].Networks = [network];
    const { EvalID } = await agent.json("PUT jobs", { Job });
    await eventually(async () => (await agent.json(`GET evaluation/${EvalID}`)).Status).toBe("complete");
    const [placed] = await agent.json(`GET job/${id}/allocations`);
    if (placed) return (await agent.json(`GET allocation/${placed.ID}`)).AllocatedResources.Shared.Ports[0].HostIP;
    const { ConstraintFiltered, DimensionExhausted } = (await agent.json(`GET evaluation/${EvalID}`)).FailedTGAllocs.g;
    return Object.keys(ConstraintFiltered ?? DimensionExhausted)[0];
  }
  const port = (Value, HostNetwork) => ({ ReservedPorts: [{ Label: "p", Value, HostNetwork }] });
  expect(await outcomeOf("a", port(80))).toBe("127.0.0.1");
  expect(await outcomeOf("b", port(80, "six"))).toBe("::1");
  expect(await outcomeOf("c", port(80, "six"))).toBe("network: reserved port collision 80 on ::1");
  expect(await outcomeOf("d", port(81, "six"))).toMatch(/collision 81/);
  expect(await outcomeOf("e", port(81))).toBe("127.0.0.1");
  expect(await outcomeOf("f", port(82, "seven"))).toBe('missing host network "seven" for port "p"');
  expect(await outcomeOf("g", { Mode: "bridge" })).toBe("missing network");
});

test("a task is launched into what the hook gives, and its env block can refer to the address", async () => {
  const network = { namespacePath: "/ns/a1", address: "fd00::2", interfaceName: "eth0", hostname: "box" };
  const giver = {
    name: "giver",
    blocks: [],
    wanted: () => true,
    load: async () => () => ({ prestart: async () => ({ network }) }),
  };
  const rig = await createRig({ features: { ...FEATURES, allocationHooks: [giver] } });
  const allocation = allocationOf(task("t", "sleep 100", 'env { AT = "${NOMAD_ALLOC_ADDR_http}" }'));
  allocation.AllocatedResources.Shared.Ports = [{ Label: "http", Value: 20001, To: 80, HostIP: "10.0.0.5" }];
  await rig.apply(allocation);
  expect(rig.runsOf("t")[0].launch).toMatchObject({
    ...{ networkNamespace: "/ns/a1", hostname: "box" },
    env: {
      AT: "[fd00::2]:80",
      NOMAD_ALLOC_IP_http: "fd00::2",
      NOMAD_ALLOC_INTERFACE_http: "eth0",
      NOMAD_ADDR_http: "10.0.0.5:20001",
    },
  });
});

test("a mount point is made in the task's folder where the host has none or a link, and never through a link", () => {
  const { directory, logs: outside } = taskFolder();
  const [etc, taskDirectory, sharedDirectory] = ["etc", "t", "alloc"].map((name) => join(directory, name));
  for (const folder of [etc, taskDirectory, sharedDirectory]) mkdirSync(folder);
  writeFileSync(`${etc}/hosts`, "");
  symlinkSync("hosts", `${etc}/resolv.conf`);
  const make = (source, ...targets) =>
    makeMountPoints({
      taskDirectory,
      sharedDirectory,
      readOnlyBinds: { [etc]: "/etc" },
      mounts: targets.map((target) => ({ source, target })),
    });
  make(`${etc}/hosts`, "/etc/hosts", "/etc/resolv.conf");
  make(etc, "/../srv/data", "/alloc/in");
  expect(readdirSync(taskDirectory, { recursive: true }).sort()).toEqual(["etc", "etc/resolv.conf", "srv", "srv/data"]);
  expect(readdirSync(sharedDirectory)).toEqual(["in"]);
  symlinkSync(outside, `${taskDirectory}/way`);
  expect(() => make(etc, "/way/out")).toThrow(/a symbolic link or a file is in the way/);
  expect(readdirSync(outside)).toEqual([]);
});

test("a container joins through one holder for its allocation, which comes back if it dies and goes with the last run", async () => {
  const rig = await fakeRig();
  // The fake engine's containers are in this process's namespace, so that one stands for the group's.
  const shared = { network: { namespacePath: "/proc/self/ns/net", address: "172.26.64.2", hostname: "box" } };
  const holders = () => [...rig.engine.containers.values()].filter(({ Name }) => Name.startsWith("/nomad_init_"));
  rig.engine.makeImage("cgwarden-empty:1");
  rig.engine.before = async ({ body }) =>
    body?.Cmd?.[0] === "nsenter" && body.Cmd.splice(0, Number.POSITIVE_INFINITY, "sleep", "60");
  const runOf = (run) => {
    const spec = rig.script("exec sleep 60", { run, network_mode: "", extra_hosts: ["db:10.0.0.9"] }, shared);
    spec.placed.group.Networks = [{ Mode: "bridge" }];
    return spec;
  };
  const end = async (container) => {
    await container.killTree();
    await container.acknowledge();
  };
  const driver = await rig.open();
  await driver.run(runOf(0));
  const [holder] = holders();
  const { HostConfig } = await rig.call("GET", `/containers/${rig.containerName}/json`);
  expect([HostConfig.NetworkMode, HostConfig.ExtraHosts, holder.Config.Hostname]).toEqual([
    `container:${holder.Id}`,
    undefined,
    "box",
  ]);
  expect(readFileSync(HostConfig.Binds.at(-1).replace(":/etc/hosts", ""), "utf8")).toMatch(
    /172.26.64.2 box\n10.0.0.9 db\n$/,
  );

  await driver.close();
  const next = await rig.open();
  const first = await next.recover(runOf(0), []);
  await next.retain(new Set([runOf(0).id]));
  const second = await next.run(runOf(1));
  await end(first);
  expect(holders()).toEqual([holder]);
  holder.child.kill("SIGKILL");
  await holder.ended;
  const third = await next.run(runOf(2));
  expect(holders().map(({ State }) => State.Running)).toEqual([true]);
  for (const container of [second, third]) await end(container);
  expect([await rig.containers(), readdirSync(join(rig.directory, "docker"))]).toEqual([[], []]);
});

test("a container in the host's network has an empty address, so that a check by the driver's asks this host", async () => {
  const rig = await fakeRig();
  const { network } = await (await rig.open()).run(rig.script("exec sleep 60", { network_mode: "host" }));
  expect(findEndpoint("driver", "8500", "", { ports: [], driver: network })).toEqual({ host: "", port: 8500 });
});

test("a container outside any group's network gets the added mounts, and tells its own address", async () => {
  const rig = await fakeRig();
  const mounts = ["/data", "/mine"].map((target) => ({ source: rig.directory, target, readOnly: true }));
  rig.engine.before = async ({ route }) => {
    for (const container of route.endsWith("/start") ? rig.engine.containers.values() : [])
      container.NetworkSettings = { Networks: { overlay: { IPAddress: "10.9.0.2" } } };
  };
  const spec = rig.script("exec sleep 60", { network_mode: "overlay", volumes: ["local:/mine"] }, { mounts });
  const { network } = await (await rig.open()).run(spec);
  expect(network).toEqual({ address: "10.9.0.2", portMap: {}, autoAdvertise: true });
  expect((await (await rig.open()).recover(spec, [])).network).toEqual(network);
  expect([...rig.engine.containers.values()][0].HostConfig.Binds.slice(3)).toEqual([
    `${rig.directory}:/data:ro`,
    `${rig.taskDirectory}/local:/mine`,
  ]);
});
