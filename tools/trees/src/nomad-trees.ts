// The trees that real Nomad releases leave on a host with four cores, built through any kernel's ports. Each has the
// tasks raw and exe, which share cores 2-3, and rawcore and execore, which own core 0 and core 1.
import type { FilePort } from "@cgwarden/core";

export interface Builder {
  readonly files: FilePort;
  /** Starts a process and returns its pid. */
  spawn(command: "nomad" | "sleep", env: Record<string, string>): number | Promise<number>;
}

export type TaskName = "raw" | "exe" | "rawcore" | "execore";
export type Tasks = Record<TaskName, number> & { helpers: number[] };

const ROOT = "/sys/fs/cgroup";
const CPUSETS = `${ROOT}/cpuset/nomad`;
const SLICE = `${ROOT}/nomad.slice`;
const NAMES = ["raw", "exe", "rawcore", "execore"] as const;
const OWNED: Partial<Record<TaskName, string>> = { rawcore: "0", execore: "1" };
const EXEC_HIERARCHIES = ["blkio", "cpu,cpuacct", "devices", "freezer", "hugetlb", "memory", "pids"];

const uuid = (digit: number): string => [8, 4, 4, 4, 12].map((length) => `${digit}`.repeat(length)).join("-");
export const allocOf = (task: TaskName): string => uuid(NAMES.indexOf(task) + 1);
const randomIdOf = (task: TaskName): string => uuid(NAMES.indexOf(task) + 5);

function make({ files }: Builder, directory: string, cpus?: string, ...pids: number[]): void {
  const parent = directory.slice(0, directory.lastIndexOf("/"));
  if (!files.exists(parent)) files.mkdir(parent);
  if (!files.exists(directory)) files.mkdir(directory);
  if (directory.startsWith(CPUSETS)) files.write(`${directory}/cpuset.mems`, "0");
  if (cpus) files.write(`${directory}/cpuset.cpus`, cpus);
  for (const pid of pids) files.write(`${directory}/cgroup.procs`, `${pid}`);
}

async function startTasks(
  builder: Builder,
  place: (task: TaskName, pid: number, helper: number) => void,
): Promise<Tasks> {
  const tasks = { helpers: [] } as unknown as Tasks;
  for (const task of NAMES) {
    const cores = OWNED[task];
    const env = { NOMAD_ALLOC_ID: allocOf(task), NOMAD_TASK_NAME: task, ...(cores && { NOMAD_CPU_CORES: cores }) };
    tasks[task] = await builder.spawn("sleep", env);
    const helper = task.startsWith("raw") ? await builder.spawn("nomad", {}) : 0;
    if (helper) tasks.helpers.push(helper);
    place(task, tasks[task], helper);
  }
  return tasks;
}

function delegateTo(builder: Builder, ...directories: string[]): void {
  for (const directory of [ROOT, ...directories]) {
    if (directory !== ROOT) make(builder, directory);
    builder.files.write(`${directory}/cgroup.subtree_control`, "+cpuset +cpu +io +memory +hugetlb +pids");
  }
}

function oldV1(builder: Builder): Promise<Tasks> {
  make(builder, CPUSETS, "0-3");
  make(builder, `${CPUSETS}/shared`, "2-3");
  make(builder, `${CPUSETS}/reserved`, "0-1");
  return startTasks(builder, (task, pid, helper) => {
    const reservation = `${CPUSETS}/reserved/${allocOf(task)}-${task}`;
    if (OWNED[task]) make(builder, reservation, OWNED[task]);
    // A raw_exec task is in the freezer hierarchy only, beside its executor.
    if (helper) return make(builder, `${ROOT}/freezer/nomad/${randomIdOf(task)}`, undefined, pid, helper);
    for (const name of EXEC_HIERARCHIES) make(builder, `${ROOT}/${name}/nomad/${randomIdOf(task)}`, undefined, pid);
    make(builder, `${CPUSETS}/${randomIdOf(task)}`, "0-3");
    make(builder, OWNED[task] ? reservation : `${CPUSETS}/shared`, undefined, pid);
  });
}

function oldV2(builder: Builder): Promise<Tasks> {
  delegateTo(builder, SLICE);
  return startTasks(builder, (task, pid, helper) => {
    const cpus = [OWNED[task], "2-3"].filter(Boolean).join(",");
    make(builder, `${SLICE}/${allocOf(task)}.${task}.scope`, cpus, ...[pid, helper].filter(Boolean));
  });
}

function newV1(builder: Builder): Promise<Tasks> {
  make(builder, CPUSETS, "0-3");
  make(builder, `${CPUSETS}/share`, "2-3");
  make(builder, `${CPUSETS}/reserve`, "0-1");
  return startTasks(builder, (task, pid, helper) => {
    const name = `${allocOf(task)}.${task}`;
    for (const hierarchy of helper ? ["cpu,cpuacct", "freezer", "memory"] : EXEC_HIERARCHIES) {
      make(builder, `${ROOT}/${hierarchy}/nomad/${name}`, undefined, pid);
    }
    if (helper) make(builder, CPUSETS, undefined, helper);
    else make(builder, `${CPUSETS}/${name}`, "0-3");
    make(builder, OWNED[task] ? `${CPUSETS}/reserve/${name}` : `${CPUSETS}/share`, OWNED[task], pid);
  });
}

async function newV2(builder: Builder): Promise<Tasks> {
  delegateTo(builder, SLICE, `${SLICE}/share.slice`, `${SLICE}/reserve.slice`);
  make(builder, SLICE, "0-3");
  make(builder, `${SLICE}/share.slice`, "2-3");
  make(builder, `${SLICE}/reserve.slice`, "0-1");
  const tasks = await startTasks(builder, (task, pid) => {
    const folder = `${SLICE}/${OWNED[task] ? "reserve" : "share"}.slice`;
    make(builder, `${folder}/${allocOf(task)}.${task}.scope`, OWNED[task], pid);
  });
  // Here the executors are outside the tree, so migration has no say over them.
  return { ...tasks, helpers: [] };
}

/** What a newer Nomad adds to an old tree before it fails, or runs beside it. */
function halfMigrated(version: 1 | 2): (builder: Builder) => Promise<Tasks> {
  return async (builder) => {
    const tasks = await (version === 1 ? oldV1 : oldV2)(builder);
    if (version === 1) {
      make(builder, `${CPUSETS}/share`, "0-3");
      make(builder, `${CPUSETS}/reserve`);
    } else {
      delegateTo(builder, `${SLICE}/share.slice`, `${SLICE}/reserve.slice`);
      make(builder, `${SLICE}/share.slice`, "0-3");
    }
    return tasks;
  };
}

export const NOMAD_TREES = [
  { name: "Nomad 1.6 on v1", version: 1, build: oldV1 },
  { name: "Nomad 1.6 on v2", version: 2, build: oldV2 },
  { name: "Nomad 1.11 on v1", version: 1, build: newV1 },
  { name: "Nomad 1.11 on v2", version: 2, build: newV2 },
  { name: "old and new names on v1", version: 1, build: halfMigrated(1) },
  { name: "old and new names on v2", version: 2, build: halfMigrated(2) },
] as const;
