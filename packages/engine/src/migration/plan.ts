import { CoresUnavailableError, type CpuSet, formatCpuSet } from "@cgwarden/core";
import { difference, isSubset, union } from "@cgwarden/core/util";
import { listNames } from "../cores/choose.ts";
import { planCpusets } from "../cores/plan.ts";
import type { Layout } from "../tree/layout.ts";
import { cpusetTree } from "./cpuset-tree.ts";
import type { OldTree } from "./old-tree.ts";
import type { Step } from "./steps.ts";
import type { Survey, SurveyedGroup } from "./survey.ts";

export interface Situation {
  readonly layout: Layout;
  readonly survey: Survey;
  readonly renames: OldTree["renames"];
  readonly isPrepared: boolean;
  /** The processes directly in the parent's v1 cpuset, where Nomad keeps its executors. */
  readonly processesInParent: readonly number[];
  /** Names a group and its processes, for a refusal. */
  describe(group: SurveyedGroup): string;
  /** Whether a group has a process, or an owner, that needs a shared core. */
  needsSharedCore(group: SurveyedGroup): boolean;
}

export interface Target {
  readonly all: CpuSet;
  readonly shared: CpuSet;
  readonly kept: readonly SurveyedGroup[];
  readonly dropped: readonly SurveyedGroup[];
}

/**
 * The steps from a surveyed tree to today's shape on `cores`. Ownership is put on record before any set changes, and
 * nothing is removed before its successor is ready, so a survey taken after any step leads to the same end.
 */
export function planMigration(situation: Situation, cores: CpuSet | undefined): Step[] {
  const { layout, survey } = situation;
  const target = chooseTarget(situation, cores);
  const has = (directory: string): boolean => survey.parent.children.some((child) => child.directory === directory);
  const olds = situation.renames.filter(({ from }) => has(from));
  const renames = olds.filter(({ to }) => !has(to));
  const merges = olds.filter(({ to }) => has(to));
  const renamed = (path: string): string => {
    const rename = renames.find(({ from }) => path === from || path.startsWith(`${from}/`));
    return rename ? rename.to + path.slice(rename.from.length) : path;
  };

  const removals = target.dropped.flatMap(({ directories }) => directories.toReversed());
  const records = recordOwnership(layout, target, renamed);
  const resizes = planCpusets(cpusetTree(situation, target, cores, removals, renamed), layout.version === 2);
  const isRecorded = (directory: string): boolean =>
    records.some((it) => it.action === "resize" && it.directory === directory);
  return [
    ...renames.map((rename): Step => ({ action: "rename", ...rename })),
    ...(situation.isPrepared ? [] : [{ action: "prepare" } as const]),
    ...records,
    ...removals.map((directory): Step => ({ action: "remove", directory: renamed(directory) })),
    ...resizes.flatMap((write): Step[] => (isRecorded(write.directory) ? [] : [{ action: "resize", ...write }])),
    ...merges.flatMap(({ from, to }) => mergeFolder(layout, target, from, to)),
    ...gatherLoose(situation, target),
  ];
}

function chooseTarget(situation: Situation, cores: CpuSet | undefined): Target {
  const { survey, describe } = situation;
  const all = cores ?? survey.all;
  const wanted = `cannot use cores ${formatCpuSet(all)}`;
  if (!isSubset(all, survey.available)) {
    throw new CoresUnavailableError(`${wanted}: only ${formatCpuSet(survey.available)} are available on this host`);
  }
  // An empty group of today's shape stays for its owner to reopen, unless it is in the way.
  const isDropped = (group: SurveyedGroup): boolean => !group.isLive && (group.isOld || !isSubset(group.cores, all));
  const kept = survey.groups.filter((group) => !isDropped(group));
  const refuse = (problem: string, groups: readonly SurveyedGroup[], wayOut: string): never => {
    throw new CoresUnavailableError(
      `${wanted}: ${problem}; ${wayOut}`,
      groups.map(({ name }) => name),
    );
  };
  const excluded = kept.filter((group) => !isSubset(group.cores, all));
  if (excluded.length > 0) {
    const owners = excluded.map((group) => `${describe(group)} owns ${formatCpuSet(group.cores)}`);
    refuse(listNames(owners), excluded, "keep those cores in the set, or stop the task first");
  }
  const shared = difference(all, union(...kept.map((group) => group.cores)));
  const sharers = shared.length > 0 ? [] : kept.filter((it) => it.cores.length === 0 && situation.needsSharedCore(it));
  if (sharers.length > 0) {
    refuse(
      `all are reserved, leaving none for ${listNames(sharers.map(describe))}`,
      sharers,
      "add a core, or stop a task",
    );
  }
  // With no core left to share, whatever joined an empty sharing group would run on reserved ones.
  const staying = kept.filter((group) => shared.length > 0 || group.isLive || group.cores.length > 0);
  const stays = new Set(staying);
  return { all, shared, kept: staying, dropped: survey.groups.filter((group) => !stays.has(group)) };
}

/** Gives each owner of cores a directory under `reserve`. A flat scope stays put, with its limits and its filter. */
function recordOwnership(layout: Layout, { kept }: Target, renamed: (path: string) => string): Step[] {
  const records = kept.flatMap(({ name, cores, directories, needsAdoption }): Step[] => {
    const directory = layout.within(layout.reserve, name);
    if (cores.length === 0) return [];
    const create: Step[] = directories.map(renamed).includes(directory) ? [] : [{ action: "create", directory }];
    return needsAdoption ? [...create, { action: "resize", directory, cores }] : create;
  });
  const adopted = kept.filter(({ needsAdoption }) => needsAdoption);
  const markers = adopted.map(({ name }) => layout.within(layout.adopted, name));
  const directories = markers.length > 0 ? [layout.adopted, ...markers] : [];
  return [...records, ...directories.map((directory): Step => ({ action: "create", directory }))];
}

/** Empties a folder with an old name into the one that a newer Nomad made beside it. */
function mergeFolder(layout: Layout, { kept, shared }: Target, from: string, to: string): Step[] {
  const owners = to === layout.reserve ? kept.filter(({ cores }) => cores.length > 0) : [];
  const leaves = owners.filter(({ name, directories }) => directories.includes(`${from}/${name}`));
  return [
    ...leaves.map(({ name }): Step => ({ action: "move", from: [`${from}/${name}`], to: `${to}/${name}` })),
    ...(shared.length > 0 ? [{ action: "move", from: [from], to: layout.share } as const] : []),
    { action: "remove", directory: from },
  ];
}

/** Brings under the cpusets the processes that Nomad left on every core. */
function gatherLoose({ layout, survey, processesInParent }: Situation, { kept, shared }: Target): Step[] {
  const unlessIn = [layout.share, layout.reserve];
  const canShare = shared.length > 0;
  const tasks = survey.looseTasks.flatMap(({ directories: from, reservation, helpers }): Step[] => {
    const owns = kept.some(({ name, cores }) => name === reservation && cores.length > 0);
    const to = owns ? layout.within(layout.reserve, reservation as string) : layout.share;
    const moveHelpers: Step = { action: "move", from, to: layout.share, only: helpers };
    return [
      ...(owns && canShare && helpers.length > 0 ? [moveHelpers] : []),
      ...(owns || canShare ? [{ action: "move", from, to, unlessIn } as const] : []),
    ];
  });
  const fromParent: Step = { action: "move", from: [layout.splitParent as string], to: layout.share, shallow: true };
  return [...tasks, ...(canShare && processesInParent.length > 0 ? [fromParent] : [])];
}
