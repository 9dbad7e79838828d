import { KernelError } from "@cgwarden/core";
import { retry } from "@cgwarden/core/util";
import type { Protection } from "../tree/dialect.ts";
import type { Location } from "../tree/layout.ts";
import type { Tree } from "../tree/tree.ts";

/** Kills until `isDone`. Every round signals again, since a process may be moved in meanwhile. */
async function killUntil(tree: Tree, location: Location, isDone: () => boolean): Promise<void> {
  const { fs, dialect } = tree;
  const done = await retry(fs.ports.clock, async () => {
    if (isDone()) return true;
    await dialect.lifecycle.signalAll(location);
    return false;
  });
  if (done) return;
  const survivors = fs.describeProcesses(fs.processes(location.directories));
  const hint = `${survivors} outlived SIGKILL by 30 s; look for stuck I/O (state D) or a frozen ancestor`;
  throw new KernelError({ operation: "empty", path: dialect.path(location), code: "ETIMEDOUT", hint });
}

export function emptyGroup(tree: Tree, location: Location): Promise<void> {
  return killUntil(tree, location, () => !tree.hasProcesses(location.directories));
}

/** Removes the directories, the locked one last. An empty group, the usual case, costs one call for each. */
export function removeGroup(tree: Tree, location: Location, beforeRemoval: () => void): Promise<void> | undefined {
  const { fs } = tree;
  const left = [...location.directories];
  const removeWhatIsEmpty = (): boolean => {
    while (left.length > 0 && fs.tryRemove(left.at(-1) as string)) left.pop();
    return left.length === 0;
  };
  // On v1 a busy group may be empty in one hierarchy, so nothing is removed before it is empty in the first.
  const isQuiet = location.directories.length === 1 || !tree.dialect.lifecycle.isPopulated(location);
  beforeRemoval();
  if (isQuiet && removeWhatIsEmpty()) return undefined;
  return killUntil(tree, location, () => {
    if (tree.hasProcesses(left)) return false;
    beforeRemoval();
    return removeWhatIsEmpty();
  });
}

/** Frees what a removed top-level group had outside its own directories. The caller holds the tree's lock. */
export function giveBack(tree: Tree, location: Location, carried: readonly (readonly [Protection, number])[]): void {
  const { fs, layout, ledger, dialect } = tree;
  const leftovers = layout.directoriesOf(location.name);
  // The name may have been taken again in the moment before the lock.
  if (!tree.isHeld(leftovers))
    for (const directory of [...dialect.runtimeLeftovers(location.name), ...leftovers]) fs.remove(directory);
  if (!fs.exists(layout.share)) return;
  if (location.place === "reserve" || leftovers.length > 0) ledger?.sync(ledger.read());
  for (const [protection, bytes] of carried) protection.carry(location, -bytes);
}
