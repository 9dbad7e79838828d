import { CoresUnavailableError, type CpuSet, formatCpuSet, parseCpuSet } from "@cgwarden/core";
import { difference, intersection, union } from "@cgwarden/core/util";

export interface CoreState {
  readonly all: CpuSet;
  /** By group name. */
  readonly reserved: ReadonlyMap<string, CpuSet>;
  /** Sharing groups that are held to some cores. Those cannot be reserved from under them. */
  readonly confined: ReadonlyMap<string, CpuSet>;
}

export function sharedCores({ all, reserved }: Pick<CoreState, "all" | "reserved">): CpuSet {
  return difference(all, union(...reserved.values()));
}

export interface NumaNode {
  readonly node: number;
  readonly cores: CpuSet;
}

/** Picks cores for `name`: exactly a list, or a count that begins with `preferred`. */
export function chooseCores(
  state: CoreState,
  name: string,
  request: number | string,
  preferred: CpuSet,
  numa?: NumaNode,
): CpuSet {
  const all = numa ? intersection(state.all, numa.cores) : state.all;
  const where = numa ? ` on NUMA node ${numa.node}` : "";
  const others = [...state.reserved, ...state.confined].filter(
    ([holder, cores]) => holder !== name && (!numa || intersection(cores, all).length > 0),
  );
  if (typeof request === "string") return claim(all, others, parseCpuSet(request), "reserve", where);
  const free = difference(all, union(...others.map(([, cores]) => cores)));
  if (free.length < request) {
    const holders = request > all.length ? [] : others.map(([holder]) => holder);
    throw new CoresUnavailableError(
      `cannot reserve ${request} of the cores ${formatCpuSet(all)}${where}: only ${free.length} free${heldBy(holders)}`,
      holders,
    );
  }
  return union([...intersection(preferred, free), ...difference(free, preferred)].slice(0, request));
}

/** Checks that `name` may be confined to `cores`. Confined groups may overlap each other. */
export function checkConfinement(state: CoreState, name: string, cores: CpuSet): void {
  const others = [...state.reserved].filter(([holder]) => holder !== name);
  claim(state.all, others, cores, "run on");
}

function claim(
  all: CpuSet,
  others: readonly (readonly [string, CpuSet])[],
  cores: CpuSet,
  verb: string,
  where = "",
): CpuSet {
  const problem = `cannot ${verb} cores ${formatCpuSet(cores)}`;
  if (difference(cores, all).length > 0) {
    throw new CoresUnavailableError(`${problem}: the parent cgroup has only ${formatCpuSet(all)}${where}`);
  }
  const holders = others.filter(([, held]) => intersection(held, cores).length > 0).map(([holder]) => holder);
  if (holders.length > 0) throw new CoresUnavailableError(`${problem}: not all are free${heldBy(holders)}`, holders);
  return cores;
}

function heldBy(holders: readonly string[]): string {
  return holders.length > 0 ? ` (held by ${listNames(holders)})` : "";
}

const MOST_NAMED = 5;

export function listNames(names: readonly string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
