import { type CpuSet, parseCpuSet } from "@cgwarden/core";
import { intersection } from "@cgwarden/core/util";
import type { CoreLedger } from "../cores/ledger.ts";
import type { Tree } from "../tree/tree.ts";
import type { LooseTask } from "./old-tree.ts";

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
  /** Those directly in the parent that are not strangers'. */
  readonly flatDirectories: readonly string[];
}

export function surveyTree(tree: Tree, ledger: CoreLedger): Survey {
  const { fs, layout } = tree;
  const { oldTree } = tree.dialect;
  const cpuset = (directory: string, name: string): SurveyedCpuset => ({
    name,
    directory,
    cpus: ledger.cpusOf(directory),
    children: fs.children(directory).map((child) => cpuset(`${directory}/${child}`, child)),
  });
  const parent = cpuset(ledger.parent, "");
  const available = coresAbove(tree, ledger);
  const usable = intersection(parent.cpus, available);
  const settled = [layout.share, layout.reserve, ...oldTree.renames.map(({ from }) => from)];
  return {
    available,
    all: usable.length > 0 ? usable : available,
    parent,
    groups: surveyGroups(tree, ledger),
    looseTasks: oldTree.looseTasks(settled),
    flatDirectories: layout.flatDirectories(),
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
  const { layout } = tree;
  const { oldTree } = tree.dialect;
  const reservations = oldTree.reservations();
  const unrecorded = oldTree.unrecordedCores(ledger);
  const adopted = new Set(layout.namesIn(layout.adopted));
  const confined = new Set(layout.namesIn(layout.confined));
  const groups = [...new Set([...layout.names(), ...reservations.keys()])].map((name): SurveyedGroup => {
    const reservation = reservations.get(name);
    const directories = [...layout.directoriesOf(name), ...(reservation ? [reservation] : [])];
    const isPinnedSharer =
      layout.version === 2 && !confined.has(name) && ledger.cpusOf(layout.within(layout.share, name)).length > 0;
    const recorded = ledger.cpusOf(reservation ?? layout.within(layout.reserve, name));
    return {
      name,
      directories,
      isLive: tree.hasProcesses(directories) || tree.isHeld(directories),
      isOld: reservation !== undefined || oldTree.hasMade(name),
      cores: recorded.length > 0 ? recorded : (unrecorded.get(name) ?? []),
      needsAdoption: unrecorded.has(name) || (isPinnedSharer && !adopted.has(name)),
      isConfined: confined.has(name),
    };
  });
  const spared = oldTree.unclaimedReservations(groups.filter(({ isLive }) => !isLive).map(({ name }) => name));
  return groups.map((group) => (spared.includes(group.name) ? { ...group, isLive: true } : group));
}
