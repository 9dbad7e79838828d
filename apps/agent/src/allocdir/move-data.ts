import { chmodSync, chownSync, lstatSync, readdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { folderName } from "../model/task-names.ts";

const OURS_TO_CHANGE = 0o700;

/** The folders that pass to a successor, of those that `root` has. A link that a task put in the place of one is none. */
export function dataFolders(root: string, tasks: readonly string[]): string[] {
  const isFolder = (path: string): boolean =>
    lstatSync(join(root, path), { throwIfNoEntry: false })?.isDirectory() === true;
  const paths = ["alloc/data", ...tasks.map((task) => `${folderName(task)}/local`)];
  return paths.filter((path) => isFolder(dirname(path)) && isFolder(path));
}

/** No task may be running on either side. Each folder takes the owner and mode of the empty one that it replaces. */
export function moveData(from: string, to: string, tasks: readonly string[]): void {
  for (const path of dataFolders(from, tasks)) {
    const [source, target] = [join(from, path), join(to, path)];
    if (readdirSync(target).length > 0) continue;
    const { uid, gid, mode } = lstatSync(target);
    if (process.getuid?.() === 0) chownSync(source, uid, gid);
    else chmodSync(dirname(source), OURS_TO_CHANGE);
    chmodSync(source, mode);
    renameSync(source, target);
  }
}
