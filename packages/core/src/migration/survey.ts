import type { CoreLedger } from "../cores/ledger.ts";
import { type CpuSet, difference, intersection, parseCpuSet, union } from "../cpu-set.ts";
import type { Tree } from "../engine/tree.ts";
import { findLooseTasks, isOldV1Name, type LooseTask, unclaimedReservations, variableOf } from "./nomad-tasks.ts";

export interface SurveyedCpuset {
  readonly name: string;
  readonly directory: string;
  readonly cpus: CpuSet;
  readonly children: readonly SurveyedCpuset[];
}

export interface SurveyedGroup {
  readonly name: string;
  readonly directories: readonly string[];
  /** It has a process or a live owner, or may be the reservation of a task that has. */
  readonly isLive: boolean;
  /** Nomad before 1.7 made it, so nobody will come back for it once it is empty. */
  readonly isOld: boolean;
  /** The cores that it owns, if any. */
  readonly cores: CpuSet;
  /** A v2 group with a set of its own that is not on record yet. */
  readonly needsAdoption: boolean;
  readonly isConfined: boolean;
}

/** A tree as it is, in all that migration cares about. */
export interface Survey {
  /** The cores that the parent could have. */
  readonly available: CpuSet;
  /** The cores that it has. */
  readonly all: CpuSet;
  readonly parent: SurveyedCpuset;
  readonly groups: readonly SurveyedGroup[];
  readonly looseTasks: readonly LooseTask[];
}

/** Nomad's v1 folders before 1.7, if this is v1. */
export function oldFolders({ layout }: Tree): { shared: string; reserved: string } | undefined {
  if (layout.version === 2 || !layout.splitParent) return undefined;
  return { shared: `${layout.splitParent}/shared`, reserved: `${layout.splitParent}/reserved` };
}

export function surveyTree(tree: Tree, ledger: CoreLedger): Survey {
  const { fs, layout } = tree;
  const old = oldFolders(tree);
  const cpuset = (directory: string, name: string): SurveyedCpuset => ({
    name,
    directory,
    cpus: ledger.cpusOf(directory),
    children: fs.children(directory).map((child) => cpuset(`${directory}/${child}`, child)),
  });
  const parent = cpuset(ledger.parent, "");
  const available = coresAbove(tree, ledger);
  const usable = intersection(parent.cpus, available);
  const settled = [layout.share, layout.reserve, ...(old ? [old.shared, old.reserved] : [])];
  return {
    available,
    all: usable.length > 0 ? usable : available,
    parent,
    groups: surveyGroups(tree, ledger),
    looseTasks: findLooseTasks(tree, settled),
  };
}

function coresAbove({ fs }: Tree, ledger: CoreLedger): CpuSet {
  for (let directory = ledger.parent; directory !== ""; ) {
    directory = directory.slice(0, directory.lastIndexOf("/"));
    const cores = fs.readIfPresent(`${directory}/${ledger.files.effectiveCpus}`);
    if (cores) return parseCpuSet(cores);
  }
  return [];
}

function surveyGroups(tree: Tree, ledger: CoreLedger): SurveyedGroup[] {
  const { fs, layout } = tree;
  const old = oldFolders(tree);
  const oldReservations = old ? fs.children(old.reserved) : [];
  const flat = layout.version === 2 ? layout.namesIn(ledger.parent) : [];
  const adopted = new Set(layout.namesIn(layout.adopted));
  const confined = new Set(layout.namesIn(layout.confined));
  const groups = [...new Set([...layout.names(), ...oldReservations])].map((name): SurveyedGroup => {
    const oldLeaf = oldReservations.includes(name) ? [`${old?.reserved}/${name}`] : [];
    const directories = [...layout.directoriesOf(name), ...oldLeaf];
    const isPinnedSharer =
      layout.version === 2 && !confined.has(name) && ledger.cpusOf(layout.within(layout.share, name)).length > 0;
    const needsAdoption = (flat.includes(name) || isPinnedSharer) && !adopted.has(name);
    const recorded = ledger.cpusOf(oldLeaf[0] ?? layout.within(layout.reserve, name));
    return {
      name,
      directories,
      isLive: tree.hasProcesses(directories) || tree.isHeld(directories),
      isOld: layout.version === 2 ? flat.includes(name) : oldLeaf.length > 0 || isOldV1Name(name),
      cores:
        needsAdoption && flat.includes(name) && recorded.length === 0
          ? ownedByFlatScope(tree, ledger, name, flat)
          : recorded,
      needsAdoption,
      isConfined: confined.has(name),
    };
  });
  const empty = groups.filter(({ isLive }) => !isLive).map(({ name }) => name);
  const spared = unclaimedReservations(tree, empty);
  return groups.map((group) => (spared.includes(group.name) ? { ...group, isLive: true } : group));
}

/**
 * Nomad before 1.7 gave a v2 task the shared cores plus its own, and recorded neither. The task's environment names
 * its own; failing that, they are those that no other scope has.
 */
function ownedByFlatScope(tree: Tree, ledger: CoreLedger, name: string, flat: readonly string[]): CpuSet {
  const directoryOf = (scope: string): string => tree.layout.within(ledger.parent, scope);
  const cpus = ledger.cpusOf(directoryOf(name));
  for (const pid of tree.fs.processes([directoryOf(name)])) {
    const stated = variableOf(tree, pid, "NOMAD_CPU_CORES")?.split(",") ?? [];
    const ranges = stated.map((range) => range.split("-").map(Number));
    const owned = cpus.filter((core) =>
      ranges.some(([first = Number.NaN, last = first]) => first <= core && core <= last),
    );
    if (stated[0] && owned.length > 0) return owned;
  }
  const others = flat.filter((other) => other !== name).map((other) => ledger.cpusOf(directoryOf(other)));
  const known = others.filter((cores) => cores.length > 0);
  return known.length > 0 ? difference(cpus, union(...known)) : [];
}
