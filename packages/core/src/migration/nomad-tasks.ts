import type { Tree } from "../engine/tree.ts";

const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
/** Before 1.7, Nomad named a task's v1 cgroups with a random id, and its reserved cpuset `<alloc>-<task>`. */
const OLD_GROUP = new RegExp(`^${UUID}$`);
const OLD_RESERVATION = new RegExp(`^${UUID}-.`);

export function isOldV1Name(name: string): boolean {
  return OLD_GROUP.test(name) || OLD_RESERVATION.test(name);
}

/** A variable of a process's first environment, which is the only tie between an old task and its cgroups. */
export function variableOf({ fs }: Tree, pid: number, name: string): string | undefined {
  const entries = fs.readProcessFile(pid, "environ")?.split("\0");
  return entries?.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
}

/** A task that Nomad before 1.7 left outside our cpusets, as it did every `raw_exec` task on v1. */
export interface LooseTask {
  readonly name: string;
  readonly directories: readonly string[];
  /** What its reserved cpuset would be called. Absent if none of its processes says which task it is. */
  readonly reservation: string | undefined;
  /** Nomad's executor, which shares the task's cgroup but has no claim on its cores. */
  readonly helpers: readonly number[];
  readonly processes: readonly number[];
}

/** `folders` are the cpusets whose processes are placed already. */
export function findLooseTasks(tree: Tree, folders: readonly string[]): LooseTask[] {
  const { fs, layout } = tree;
  const names = layout.pooled ? layout.names().filter((name) => OLD_GROUP.test(name)) : [];
  const placed = new Set(names.length > 0 ? fs.processes(folders) : []);
  return names.flatMap((name) => {
    const { directories } = layout.site(name, "pool");
    const everyone = fs.processes(directories);
    const loose = everyone.filter((pid) => !placed.has(pid));
    if (loose.length === 0) return [];
    const reservations = everyone.map((pid) => {
      const [alloc, task] = [variableOf(tree, pid, "NOMAD_ALLOC_ID"), variableOf(tree, pid, "NOMAD_TASK_NAME")];
      return alloc && task ? `${alloc}-${task}` : undefined;
    });
    const isHelper = (pid: number): boolean =>
      !reservations[everyone.indexOf(pid)] && fs.readProcessFile(pid, "comm")?.trim() === "nomad";
    const helpers = loose.filter(isHelper);
    const processes = loose.filter((pid) => !helpers.includes(pid));
    return { name, directories, reservation: reservations.find(Boolean), helpers, processes };
  });
}

/**
 * Those of the empty groups `names` that may still be the reservation of a live task. Such a cpuset was empty from the
 * start, so it can go only when every old task that is left is known to be another.
 */
export function unclaimedReservations(tree: Tree, names: readonly string[]): string[] {
  const { fs, layout } = tree;
  const candidates = layout.pooled ? names.filter((name) => OLD_RESERVATION.test(name)) : [];
  if (candidates.length === 0) return [];
  const onReservedCores = new Set(fs.processes([layout.reserve, `${layout.splitParent}/reserved`]));
  const claims = findLooseTasks(tree, []).flatMap(({ reservation, processes }) => {
    const isPinnedElsewhere = processes.every((pid) => onReservedCores.has(pid));
    return reservation !== undefined || !isPinnedElsewhere ? [reservation] : [];
  });
  return claims.includes(undefined) ? candidates : candidates.filter((name) => claims.includes(name));
}
