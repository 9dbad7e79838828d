import { KernelError } from "../errors.ts";
import { retry } from "../kernel/wait.ts";
import type { Site } from "./layout.ts";
import type { Tree } from "./tree.ts";

/** Kills until `isDone`. Every round signals again, since a process may be moved in meanwhile. */
async function killUntil(tree: Tree, site: Site, isDone: () => boolean): Promise<void> {
  const { fs, dialect } = tree;
  const done = await retry(fs.ports.clock, async () => {
    if (isDone()) return true;
    await dialect.lifecycle.signalAll(site);
    return false;
  });
  if (done) return;
  const survivors = fs.describeProcesses(fs.processes(site.directories));
  const hint = `${survivors} outlived SIGKILL by 30 s; look for stuck I/O (state D) or a frozen ancestor`;
  throw new KernelError({ operation: "empty", path: dialect.path(site), code: "ETIMEDOUT", hint });
}

export function emptyGroup(tree: Tree, site: Site): Promise<void> {
  return killUntil(tree, site, () => !tree.hasProcesses(site.directories));
}

/** Removes the directories, the locked one last. An empty group, the usual case, costs one call for each. */
export function removeGroup(tree: Tree, site: Site, beforeRemoval: () => void): Promise<void> | undefined {
  const { fs } = tree;
  const left = [...site.directories];
  const removeWhatIsEmpty = (): boolean => {
    while (left.length > 0 && fs.tryRemove(left.at(-1) as string)) left.pop();
    return left.length === 0;
  };
  // On v1 a busy group may be empty in one hierarchy, so nothing is removed before it is empty in the first.
  const isQuiet = site.directories.length === 1 || !tree.dialect.lifecycle.isPopulated(site);
  beforeRemoval();
  if (isQuiet && removeWhatIsEmpty()) return undefined;
  return killUntil(tree, site, () => {
    if (tree.hasProcesses(left)) return false;
    beforeRemoval();
    return removeWhatIsEmpty();
  });
}
