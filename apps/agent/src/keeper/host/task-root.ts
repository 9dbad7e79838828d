import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Bind, Root } from "@cgwarden/launcher";
import type { Isolation } from "../../ports/task-host.ts";

const PROVIDED = ["/proc", "/sys", "/dev", "/alloc"];

/** The host's folders, with what lies in the task's own folder among and above them. */
export function rootOf({ readOnlyBinds, sharedDirectory, taskDirectory, hidden, mounts = [] }: Isolation): Root {
  const ofHost = Object.entries(readOnlyBinds).filter(([source]) => existsSync(source));
  const binds = new Map<string, Bind>(ofHost.map(([source, path]) => [resolve("/", path), { source }]));
  const hostTargets = [...binds.keys()];

  // The task's user owns these folders, so any entry may be a symlink to something of the host's.
  function addEntriesOf(folder: string): void {
    for (const entry of readdirSync(join(taskDirectory, folder), { withFileTypes: true })) {
      const target = join(folder, entry.name);
      const [source, covered] = [join(taskDirectory, target), binds.get(target)];
      // An operator may bind the host's /tmp.
      if (!(entry.isDirectory() || entry.isFile()) || (covered && target === "/tmp")) continue;
      const holdsBinds = !covered && hostTargets.some((other) => other.startsWith(`${target}/`));
      const isFolder = holdsBinds || (covered ? statSync(covered.source).isDirectory() : entry.isDirectory());
      if (PROVIDED.includes(target) || isFolder !== entry.isDirectory())
        throw new Error(
          `the exec driver's own ${target} would hide the task's "${target.slice(1)}"; put it under local/`,
        );
      if (holdsBinds) addEntriesOf(target);
      else if (covered && isFolder) binds.set(target, { ...covered, overlay: source });
      else binds.set(target, { source, writable: true, noFollow: true });
    }
  }

  addEntriesOf("/");
  binds.set("/alloc", { source: sharedDirectory, writable: true, noFollow: true });
  for (const { source, target, readOnly } of mounts) binds.set(resolve("/", target), { source, writable: !readOnly });
  return { binds: [...binds].map(([target, bind]) => ({ ...bind, target })), hidden };
}
