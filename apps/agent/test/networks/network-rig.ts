import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { loadNetworkHook } from "../../src/hooks/network/hook.ts";
import { groupEnvironment } from "../../src/runner/task/task-environment.ts";
import { allocationOf, node, task } from "../support/runner-rig.ts";
import { taskFolder } from "../support/task-launches.ts";

export const RESULT = {
  interfaces: [{ name: "nomad" }, { name: "veth1" }, { name: "eth0", sandbox: "/ns" }],
  ips: [{ interface: 2, address: "172.26.64.2/20" }],
};

/** The network hook, with namespaces that are names in a set, and scripts for the plugins and iptables. */
export function networkRig(settings = {}) {
  const { directory } = taskFolder();
  const [bin, cniConfigDir, stateDir] = ["bin", "cni", "state"].map((name) => join(directory, name));
  for (const folder of [bin, cniConfigDir]) mkdirSync(folder);
  vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const read = (name) => (existsSync(join(directory, name)) ? readFileSync(join(directory, name), "utf8") : "");
  const script = (name, text) =>
    writeFileSync(join(bin, name), `#!/bin/sh\ncd ${directory}\n${text}\n`, { mode: 0o755 });
  const made = new Set();
  const namespaces = {
    pathOf: (name) => `/ns/${name}`,
    exists: (name) => made.has(name),
    create: async (name) => void made.add(name),
    remove: (name) => void made.delete(name),
  };
  const network = { ...defaultAgentConfig.client.network, cniPath: [bin], cniConfigDir, ...settings };
  const rig = {
    ...{ directory, bin, network, made, read, script, events: [], reported: [] },
    /** `body` runs once the call is noted, and may end it. */
    plugin(name, body = "") {
      const note = `echo "$CNI_COMMAND ${name}" >>calls; cat >$CNI_COMMAND-${name}.json; env | grep ^CNI_ >$CNI_COMMAND-${name}.env`;
      script(name, `${note}\n${body}\necho '${JSON.stringify(RESULT)}'`);
    },
    configure: (file, content) => writeFileSync(join(cniConfigDir, file), content),
    /** Those since the last time. */
    calls() {
      const calls = read("calls").split("\n").filter(Boolean);
      writeFileSync(join(directory, "calls"), "");
      return calls;
    },
    request: (command, name) => JSON.parse(read(`${command}-${name}.json`)),
    remains: () => [...made, ...(existsSync(`${stateDir}/network`) ? readdirSync(`${stateDir}/network`) : [])],
    /** As a new agent would load it. */
    boot({ bootId = "first", isRoot = true } = {}) {
      const create = loadNetworkHook({ config: { client: { network } }, stateDir, isRoot }, { namespaces, bootId });
      return (
        block,
        { Ports = [{ Label: "http", Value: 20001, To: 80, HostIP: "10.0.0.5" }], isolated = [true], ...fields } = {},
      ) => {
        const AllocatedResources = { Tasks: {}, Shared: { Ports } };
        const allocation = allocationOf(`network {\n${block}\n}\n${task("t", "sleep")}`, {
          AllocatedResources,
          ...fields,
        });
        const hook = create({
          allocation,
          emit: ({ DisplayMessage }) => rig.events.push(DisplayMessage),
          reportNetwork: (status) => rig.reported.push(status),
          hasRun: () => false,
          taskFolders: () => isolated.map((each, index) => ({ task: `t${index}`, isolated: each })),
          variables: () => (name) => groupEnvironment(allocation, { node, nodeVariable: () => undefined }).get(name),
        });
        return { ...hook, start: (signal = new AbortController().signal) => hook.prestart({}, signal) };
      };
    },
  };
  for (const name of ["bridge", "firewall", "portmap", "host-local", "loopback"]) rig.plugin(name);
  for (const name of ["iptables", "ip6tables"])
    script(name, `echo "$*" >>${name}.log; case "$*" in *" -C "*) exit 1;; *" -S") cat ${name}.rules;; esac`);
  return rig;
}
