import { openCgroups } from "@cgwarden/cgroups";
import { createFakeKernel, createVirtualClock } from "@cgwarden/fake-fs";
import { acceptJob, parseJob } from "@cgwarden/jobspec";
import { createFakeFolders } from "../../src/allocdir/fake-folders.test-support.ts";
import { createFakeTaskHost } from "../../src/keeper/fake-host.test-support.ts";
import { requestedResources } from "../../src/model/placed-task.ts";
import { JOB_FEATURES } from "../../src/node/features.ts";
import { startNode } from "../../src/node/start-node.ts";
import { createMemoryStore } from "../../src/store/memory-store.ts";
import { noEngines } from "./no-engines.ts";

export const node = {
  ID: "node-1",
  Name: "host",
  Region: "global",
  Datacenter: "dc1",
  NodePool: "default",
  NodeClass: "",
  Attributes: { "kernel.name": "linux" },
  Meta: { rack: "r1" },
  resources: { cpuMHz: 8000, totalCores: 4 },
};

const diskFull = () => Object.assign(new Error("ENOSPC"), { code: "ENOSPC" });

/** A `raw_exec` task block. `command` is as the fake keeper reads it. */
export function task(name, command, body = "", config = "") {
  const [program, ...args] = command.split(" ");
  return `task "${name}" {
    driver = "raw_exec"
    config {
      command = "${program}"
      args = ${JSON.stringify(args)}
      ${config}
    }
    ${body}
  }\n`;
}

export function allocationOf(groupBody, { type = "service", ...overrides } = {}) {
  const Job = acceptJob(parseJob(`job "j" {\ntype = "${type}"\ngroup "g" {\n${groupBody}\n}\n}`), {
    features: JOB_FEATURES,
  });
  const Tasks = Object.fromEntries(Job.TaskGroups[0].Tasks.map((each) => [each.Name, requestedResources(each)]));
  return {
    ID: "a1",
    Name: "j.g[0]",
    Namespace: "default",
    JobID: "j",
    Job,
    TaskGroup: "g",
    AllocatedResources: { Tasks, Shared: {} },
    DesiredStatus: "run",
    ...overrides,
  };
}

/** A virtual clock does not wait for an `import()`, so the real hooks are loaded beforehand. */
await import("../../src/hooks/template/hook.ts");
await import("../../src/hooks/sticky-disk/hook.ts");

/** A node on a fake kernel, with a clock that the test moves. The test is its control plane. */
export async function createRig(options = {}) {
  const { layout = "v2", bestEffort = false, config = {}, kernel: kernelOptions = {}, features } = options;
  const clock = createVirtualClock();
  const kernel = createFakeKernel({ layout, clock, ...kernelOptions });
  const store = createMemoryStore();
  const rig = {
    clock,
    kernel,
    store,
    host: createFakeTaskHost(kernel),
    folders: createFakeFolders(),
    events: [],
    warnings: [],
    diskFull: false,
    bootId: "first",
    clockOffsetMs: 0,
    state: (id = "a1") => rig.runner.get(id).state,
    eventsOf: (name) => rig.events.filter((event) => event.task === name),
    types: (name) => rig.eventsOf(name).map((event) => event.Type),
    runsOf: (name) => rig.host.runs.filter(({ launch }) => launch.env.NOMAD_TASK_NAME === name),
    processOf: (name) => rig.runsOf(name).at(-1).process,
    limitsOf: async (name, id = "a1") => (await clock.run(rig.runner.get(id).cgroup(name))).limits,
    async apply(allocation, waitMs = 100) {
      rig.runner.apply(allocation);
      await clock.advance(waitMs);
    },
    crash: () => rig.client.crash(),
    async boot(allocations = [], restoring = {}) {
      const client = kernel.connect();
      const whileAlive =
        (action) =>
        (...args) =>
          client.process.alive ? action(...args) : new Promise(() => {});
      const cgroups = await clock.run(openCgroups({ ports: client.ports, bestEffort }));
      const warn = (message) => rig.warnings.push(message);
      const parts = {
        machine: { ...node, resources: { ...node.resources, ...options.resources } },
        features,
        config: { ...noEngines, dataDir: "/data", rawExec: { enabled: true, noCgroups: false }, ...config },
        enforcement: { cgroups, bestEffort },
        host: { ...rig.host, start: whileAlive(rig.host.start) },
        store: {
          ...store,
          write: whileAlive((changes) => (rig.diskFull ? Promise.reject(diskFull()) : store.write(changes))),
        },
        folders: rig.folders,
        log: { warn, error: warn },
        onEvent: (_allocation, name, event) => client.process.alive && rig.events.push({ task: name, ...event }),
        surroundings: {
          clock: {
            now: () => clock.now() + rig.clockOffsetMs,
            after: (delayMs, callback) => clock.after(delayMs, whileAlive(callback)),
          },
          monotonic: clock.now,
          bootId: rig.bootId,
          birthOf: () => undefined,
          random: () => 0,
          env: { PATH: "/bin", HOME: "/root", NOMAD_TOKEN: "secret", VAULT_TOKEN: "secret" },
          isRoot: true,
        },
      };
      const start = (runner) => runner.restore(allocations, restoring).then(() => ({ close: async () => {} }));
      const { runner } = await clock.run(startNode(parts, async () => ({ start })));
      Object.assign(rig, { client, cgroups, runner });
      await clock.advance(100);
    },
  };
  await rig.boot();
  return rig;
}
