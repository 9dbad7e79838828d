import { type CpuSet, formatCpuSet, KernelError, type MigrationResult, UnfitHostError } from "@cgwarden/core";
import { sameSet } from "@cgwarden/core/util";
import type { Tree } from "../tree/tree.ts";
import { planMigration } from "./plan.ts";
import { describeStep, runStep, type Step } from "./steps.ts";
import { type SurveyedGroup, surveyTree } from "./survey.ts";

function plan(tree: Tree, cores: CpuSet | undefined): Step[] {
  const { fs, layout, ledger, dialect } = tree;
  const isPrepared = dialect.isPrepared();
  if (!ledger) return isPrepared ? [] : [{ action: "prepare" }];
  const survey = surveyTree(tree, ledger);
  const { renames } = dialect.oldTree;
  const reserves = [layout.reserve, ...renames.flatMap(({ from, to }) => (to === layout.reserve ? from : []))];
  const needsSharedCore = ({ name, directories, isLive, isOld }: SurveyedGroup): boolean => {
    if (!isLive || !layout.pooled || !isOld) return isLive;
    // An old task's cgroups and its reservation have different names, so its processes must tell.
    const loose = survey.looseTasks.find((task) => task.name === name);
    if (loose && survey.groups.some((group) => group.name === loose.reservation)) return false;
    const elsewhere = new Set([...fs.processes(reserves), ...(loose?.helpers ?? [])]);
    return fs.processes(directories).some((pid) => !elsewhere.has(pid));
  };
  const describe = ({ name, directories }: SurveyedGroup): string => {
    const loose = survey.looseTasks.find(({ reservation }) => reservation === name)?.processes ?? [];
    return `${name} (${fs.describeProcesses([...fs.processes(directories), ...loose])})`;
  };
  const processesInParent = layout.version === 1 ? fs.ownProcesses(ledger.parent) : [];
  const situation = { layout, survey, renames, isPrepared, processesInParent, describe, needsSharedCore };
  const steps = planMigration(situation, cores);
  // A move between `reserve` and `share` that a crash cut short has processes in both. Reopening the group ends it.
  return steps.filter((it) => it.action !== "resize" || it.cores.length > 0 || !tree.hasProcesses([it.directory]));
}

/** The caller holds the tree's lock. */
async function apply(tree: Tree, steps: readonly Step[]): Promise<void> {
  for (const step of steps) {
    try {
      await runStep(tree, step);
    } catch (error) {
      if (error instanceof KernelError && step.action === "resize") {
        error.message += `; in or below it: ${tree.fs.describeProcesses(tree.fs.processes([step.directory]))}`;
      }
      throw error;
    }
  }
  if (steps.some(({ action }) => action === "remove")) tree.recountProtections();
}

export async function migrateTree(tree: Tree, cores: CpuSet | undefined, dryRun: boolean): Promise<MigrationResult> {
  const result = (steps: readonly Step[]): MigrationResult => ({ steps: steps.map((it) => describeStep(tree, it)) });
  // Taking the lock would make the parent, which neither a dry run nor a refusal may do.
  if (!tree.fs.exists(tree.layout.lockDirectory)) {
    const steps = plan(tree, cores);
    if (dryRun) return result(steps);
  }
  return tree.locked(async () => {
    const steps = plan(tree, cores);
    if (!dryRun) await apply(tree, steps);
    return result(steps);
  });
}

function hasStrangers({ fs, layout, dialect }: Tree): boolean {
  const known = [...layout.folders, ...layout.flatDirectories(), ...dialect.oldTree.renames.map(({ from }) => from)];
  return fs.children(layout.splitParent as string).some((child) => !known.includes(`${layout.splitParent}/${child}`));
}

function isInUse(tree: Tree): boolean {
  const { layout } = tree;
  const parents = [...layout.plainParents, ...(layout.splitParent ? [layout.splitParent] : [])];
  return tree.hasProcesses(parents) || layout.names().some((name) => tree.isHeld(layout.directoriesOf(name)));
}

/** What stands between the tree and use on `cores`, that only a migration may change. */
function obstacle(tree: Tree, cores: CpuSet | undefined): string | undefined {
  const { fs, ledger } = tree;
  if (ledger && tree.dialect.oldTree.isPresent()) return "has the shape that Nomad gave it before 1.7";
  if (!ledger || !cores) return undefined;
  const effective = fs.exists(`${ledger.parent}/${ledger.files.effectiveCpus}`) ? ledger.all() : [];
  return sameSet(effective, cores) ? undefined : `has cores ${formatCpuSet(effective)}, not ${formatCpuSet(cores)}`;
}

async function setUp(tree: Tree, cores: CpuSet | undefined, whenInUse: (obstacle: string) => void): Promise<void> {
  const problem = obstacle(tree, cores);
  if (problem !== undefined && !isInUse(tree) && !hasStrangers(tree)) await apply(tree, plan(tree, cores));
  else if (problem !== undefined) whenInUse(problem);
  if (!tree.dialect.isPrepared()) await tree.dialect.prepare();
  tree.dialect.probe();
  tree.ledger?.sync(tree.ledger.read());
}

/** Makes the tree ready for groups. It reshapes or resizes only one that nothing uses. */
export async function openTree(tree: Tree, cores: CpuSet | undefined): Promise<void> {
  // A refusal must come before the lock makes the parent.
  if (cores && !tree.fs.exists(tree.layout.lockDirectory)) plan(tree, cores);
  await tree.locked(() =>
    setUp(tree, cores, (problem) => {
      const command = `cgwarden migrate${cores ? ` --cores ${formatCpuSet(cores)}` : ""}`;
      const remedy = `change it under its live tasks with \`${command}\` or migrateCgroups(), or use another parent`;
      throw new UnfitHostError("needs-migration", `${tree.layout.splitParent} is in use and ${problem}`, remedy);
    }),
  );
}

/** Puts back a tree that was tidied away. One that was resized meanwhile stays so. The caller holds the lock. */
export function repairTree(tree: Tree, cores: CpuSet | undefined): Promise<void> {
  return setUp(tree, tree.fs.exists(tree.layout.share) ? undefined : cores, () => undefined);
}

/** Takes the folders out of a parent that has no group left. Another user of the tree puts them back as it needs them. */
export function removeUnusedFolders({ fs, layout }: Tree): void {
  const release = fs.exists(layout.lockDirectory) ? fs.tryLock(layout.lockDirectory) : undefined;
  if (!release) return;
  try {
    const isEmpty = (folder: string): boolean => fs.children(folder).length + fs.ownProcesses(folder).length === 0;
    if (layout.names().length === 0 && layout.folders.every(isEmpty))
      for (const folder of layout.folders.toReversed()) fs.remove(folder);
  } finally {
    release();
  }
}
