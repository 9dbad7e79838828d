import { lstatSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { makeMountPoint } from "../../allocdir/no-follow.ts";
import type { AddedMount } from "../../ports/hook.ts";
import type { Isolation } from "../../ports/task-host.ts";

/**
 * The host's folders are read-only in a task's root, so a mount point that they lack is made in the task's folder, which
 * lies over them. So is one where the host has a symlink, as `/etc/resolv.conf` often is.
 */
export function makeMountPoints({ mounts = [], readOnlyBinds, taskDirectory, sharedDirectory }: Isolation): void {
  for (const mount of mounts) {
    const target = resolve("/", mount.target);
    const isDirectory = statSync(mount.source).isDirectory();
    const outer = innermostAround(target, mounts);
    if (outer) {
      const path = target.slice(resolve("/", outer.target).length);
      // A read-only volume is not ours to change, and the launch will say what it lacks.
      if (!outer.readOnly) makeMountPoint(realpathSync(outer.source), path, isDirectory);
      continue;
    }
    const isOnHost = Object.entries(readOnlyBinds).some(([source, path]) => {
      const inside = resolve("/", path);
      const stats = `${target}/`.startsWith(`${inside}/`) && lstatIfPresent(join(source, target.slice(inside.length)));
      return stats && (isDirectory ? stats.isDirectory() : stats.isFile());
    });
    if (isOnHost || /^\/(dev|proc|sys)\//.test(target)) continue;
    const [, shared] = /^\/alloc(\/.*)/.exec(target) ?? [];
    makeMountPoint(shared ? sharedDirectory : taskDirectory, shared ?? target, isDirectory);
  }
}

function innermostAround(path: string, mounts: readonly AddedMount[]): AddedMount | undefined {
  const around = mounts.filter(({ target }) => path.startsWith(`${resolve("/", target)}/`));
  return around.sort((one, other) => other.target.length - one.target.length)[0];
}

function lstatIfPresent(path: string): ReturnType<typeof lstatSync> {
  return lstatSync(path, { throwIfNoEntry: false });
}
