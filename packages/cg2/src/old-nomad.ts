import type { CpuSet } from "@cgwarden/core";
import { difference, union } from "@cgwarden/core/util";
import type { Cgroupfs, CoreLedger, Layout, OldTree } from "@cgwarden/engine";

/** Before 1.7, Nomad put every scope directly in the parent, with the shared cores plus its own, and recorded neither. */
export function oldV2Tree(fs: Cgroupfs, layout: Layout): OldTree {
  const parent = layout.splitParent as string;
  const isUnrecorded = (name: string): boolean => !fs.exists(layout.within(layout.adopted, name));
  return {
    renames: [],
    isPresent: () => layout.namesIn(parent).some(isUnrecorded),
    reservations: () => new Map(),
    hasMade: (name) => layout.placesOf(name).includes("flat"),
    unrecordedCores(ledger) {
      const scopes = layout.namesIn(parent).map((name) => [name, layout.within(parent, name)] as const);
      const all = scopes.map(([, directory]) => directory);
      const unrecorded = scopes.filter(([name]) => isUnrecorded(name));
      return new Map(unrecorded.map(([name, directory]) => [name, ownedBy(fs, ledger, directory, all)]));
    },
    looseTasks: () => [],
    unclaimedReservations: () => [],
  };
}

/** The task's environment names its own cores; failing that, they are those that no other scope has. */
function ownedBy(fs: Cgroupfs, ledger: CoreLedger, scope: string, scopes: readonly string[]): CpuSet {
  const cpus = ledger.cpusOf(scope);
  for (const pid of fs.processes([scope])) {
    const stated = fs.variableOf(pid, "NOMAD_CPU_CORES")?.split(",") ?? [];
    const ranges = stated.map((range) => range.split("-").map(Number));
    const owned = cpus.filter((core) =>
      ranges.some(([first = Number.NaN, last = first]) => first <= core && core <= last),
    );
    if (stated[0] && owned.length > 0) return owned;
  }
  const others = scopes.filter((other) => other !== scope).map((other) => ledger.cpusOf(other));
  const known = others.filter((cores) => cores.length > 0);
  return known.length > 0 ? difference(cpus, union(...known)) : [];
}
