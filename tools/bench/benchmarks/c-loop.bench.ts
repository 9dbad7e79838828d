// guest: v2 v1
// timeout: 900
// The library beside a plain C loop that replays the library's own system calls. It needs gcc and libc6-dev.
import { dirname } from "node:path";
import { inspectCgroup, openCgroups } from "@cgwarden/cgroups";
import type { Cgroup, Limits } from "@cgwarden/core";
import { interleave, report, timeMs } from "../src/index.ts";
import { buildPeer, ports, record } from "./c-loop/recording.ts";

const LIMITS: Limits = { cpu: { weight: 50, quota: 0.5 }, memory: { maxBytes: 2 ** 26 }, pids: { max: 64 } };
const CYCLES = 150;
const GROUPS = 1000;
const WITHIN_TWICE = 1 / 2;

const replay = buildPeer();
const cgroups = await openCgroups({ parent: "bench", ports });

async function cycle(): Promise<void> {
  for (let index = 0; index < CYCLES; index++) await (await cgroups.create(`cycle-${index}`, LIMITS)).destroy();
}

await cycle();
const cycleCalls = await record(cycle);
const changes = cycleCalls.filter(({ operation }) => "mwd".includes(operation));
const cycles = await interleave(
  { ours: () => timeMs(cycle), same: () => replay(cycleCalls), bare: () => replay(changes) },
  { rounds: 5, warmUp: 2 },
);

const perCycle = { unit: "ms", ours: cycles.ours / CYCLES };
report("C loop", [
  {
    measure: `Create, limit, remove (${cycleCalls.length / CYCLES} operations)`,
    ...perCycle,
    peer: cycles.same / CYCLES,
    target: WITHIN_TWICE,
  },
  { measure: "The same, with C taking no lock and reading nothing", ...perCycle, peer: cycles.bare / CYCLES },
]);

const groups: Cgroup[] = [];
for (let index = 0; index < GROUPS; index++) groups.push(await cgroups.create(`group-${index}`, LIMITS));

async function readAll(): Promise<void> {
  for (const group of groups) {
    if ((await group.stats()).memory?.usageBytes === undefined) throw new Error(`${group.name} has no memory usage`);
  }
}

await readAll();
const statsCalls = await record(readAll);
const stats = await interleave({ ours: () => timeMs(readAll), same: () => replay(statsCalls) }, { rounds: 3 });

report("C loop", [
  {
    measure: `Stats of ${GROUPS} groups (${statsCalls.length / GROUPS} files each)`,
    unit: "ms",
    ours: stats.ours,
    peer: stats.same,
    target: WITHIN_TWICE,
  },
]);

async function inspectAll(): Promise<void> {
  const folder = await inspectCgroup({ path: dirname(groups[0]?.path as string), ports });
  const found = await folder.children();
  for (const cgroup of found) await cgroup.stats();
  if (found.length < GROUPS) throw new Error(`${found.length} groups were found`);
}

await inspectAll();
const inspectCalls = await record(inspectAll);
const inspecting = await interleave(
  { ours: () => timeMs(inspectAll), peer: () => replay(inspectCalls) },
  { rounds: 3 },
);
report("C loop", [
  { measure: `Finding and inspecting ${GROUPS} groups`, unit: "ms", ...inspecting, target: WITHIN_TWICE },
]);
for (const group of groups) await group.destroy();
await cgroups.close();
