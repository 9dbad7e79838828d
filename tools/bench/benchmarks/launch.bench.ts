// guest: v2 v1
// Create, limit, launch, exit and remove for one task, beside `crun run` (Debian's `crun`).
import { DEFAULT_DEVICE_RULES, type Limits, openCgroups } from "@cgwarden/cgroups";
import { type LaunchOptions, launch } from "@cgwarden/launcher";
import { tempDir } from "@cgwarden/vm/guest";
import { describePhases, interleave, report, timeMs } from "../src/index.ts";
import * as crun from "./crun.ts";

const argv = [crun.BUSYBOX, "true"];
const cgroups = await openCgroups({ parent: "bench.slice" });
const limits: Limits = { memory: { maxBytes: crun.MEMORY_BYTES }, cpu: { weight: 50 }, pids: { max: crun.MOST_PIDS } };
const PHASES = ["create and limit", "plan the launch", "clone to exec", "run and exit", "remove"];
const rounds = { rounds: 41, warmUp: 10 };
const samples: number[][] = [];
let tasks = 0;

function printPhases(): void {
  console.log(describePhases(PHASES, samples.splice(0).slice(rounds.warmUp)));
}

async function runOne(limits: Limits, options: LaunchOptions): Promise<void> {
  const marks = [performance.now()];
  const mark = <T>(value: T): T => {
    marks.push(performance.now());
    return value;
  };
  const cgroup = mark(await cgroups.create(`task-${++tasks}`, limits));
  const child = mark(await mark(launch(argv, { ...options, cgroup, env: {} })));
  const exit = mark(await child.exited);
  mark(await cgroup.destroy());
  samples.push(PHASES.map((_, index) => (marks[index + 1] as number) - (marks[index] as number)));
  if (exit.code !== 0) throw new Error(`the task ended with ${JSON.stringify(exit)}`);
}

const writable = Object.fromEntries(["/alloc", "/local", "/secrets", "/tmp"].map((path) => [path, tempDir()]));
const isolation: LaunchOptions = {
  user: crun.NOBODY,
  capabilities: crun.CAPABILITIES,
  noNewPrivileges: true,
  namespaces: ["pid", "ipc", "mount"],
  root: {
    binds: [
      ...crun.READ_ONLY.map((source) => ({ source })),
      ...Object.entries(writable).map(([target, source]) => ({ source, target, writable: true, noFollow: true })),
    ],
  },
};

const [plainBundle, isolatedBundle] = [crun.plainBundle(argv), crun.isolatedBundle(argv, writable)];
const plain = await interleave(
  { ours: () => timeMs(() => runOne(limits, {})), peer: () => timeMs(() => crun.crunRun(plainBundle)) },
  rounds,
);
printPhases();
const isolated = await interleave(
  {
    ours: () => timeMs(() => runOne({ ...limits, devices: DEFAULT_DEVICE_RULES }, isolation)),
    peer: () => timeMs(() => crun.crunRun(isolatedBundle)),
  },
  rounds,
);
printPhases();
const sandbox: LaunchOptions = {
  ...isolation,
  namespaces: ["pid", "ipc", "mount", "network", "uts"],
  hostname: "sandbox",
  init: true,
  rlimits: { nofile: { soft: crun.OPEN_FILES, hard: crun.OPEN_FILES } },
  seccomp: { deny: crun.DENIED_CALLS },
};
const sandboxBundle = crun.isolatedBundle(argv, writable, true);
const sandboxed = await interleave(
  {
    ours: () => timeMs(() => runOne({ ...limits, devices: DEFAULT_DEVICE_RULES }, sandbox)),
    peer: () => timeMs(() => crun.crunRun(sandboxBundle)),
  },
  rounds,
);
printPhases();
await cgroups.close();

report("crun run", [
  { measure: "One task under limits, start to removal", unit: "ms", ...plain, target: 3 },
  { measure: "The same with the exec driver's isolation", unit: "ms", ...isolated, target: 3 },
  { measure: "The same as a full sandbox", unit: "ms", ...sandboxed, target: 3 },
]);
