import { posix } from "node:path";
import type { CgroupHost, Hierarchy } from "@cgwarden/core";
import { type HostFiles, readText, readWords, systemFiles } from "./files.ts";
import { chooseMounts, controllersOf, type LayoutName, layoutOf } from "./layout.ts";
import { type Mount, parseMountinfo } from "./mountinfo.ts";
import { isWithin } from "./paths.ts";

export interface DetectedCgroups extends CgroupHost {
  readonly layout: LayoutName;
  /** The version that has the needed controllers, or `undefined` with no cgroup mount. */
  readonly version: 1 | 2 | undefined;
}

/** Reads the mount table and two small files. It never fails for want of cgroups or privilege. */
export function detectCgroups(files: HostFiles = systemFiles): DetectedCgroups {
  return detectFrom(files, readMounts(files));
}

export function readMounts(files: HostFiles): Mount[] {
  return parseMountinfo(readText(files, "/proc/self/mountinfo") ?? "");
}

export function detectFrom(files: HostFiles, mounts: readonly Mount[]): DetectedCgroups {
  const chosen = chooseMounts(mounts);
  const ownPaths = parseOwnCgroups(readText(files, "/proc/self/cgroup") ?? "");
  const describe = (mount: Mount, controllers: string[], ownPath: string | undefined): Hierarchy => ({
    mountPoint: mount.mountPoint,
    controllers,
    ...(mount.root !== "/" && { root: mount.root }),
    readOnly: mount.readOnly,
    noPrefix: mount.superOptions.includes("noprefix"),
    ownDirectory: directoryOf(mount, ownPath),
  });
  const hierarchies = chosen.hierarchies.map((mount) => {
    const controllers = controllersOf(mount);
    return describe(mount, controllers, ownPaths.get(controllers[0] as string));
  });
  const unified =
    chosen.unified &&
    describe(chosen.unified, readWords(files, `${chosen.unified.mountPoint}/cgroup.controllers`), ownPaths.get(""));
  const named = mounts.filter((mount) => mount.visible && mount.type === "cgroup" && controllersOf(mount).length === 0);
  return {
    layout: layoutOf(mounts).layout,
    version: chooseVersion(unified, hierarchies),
    unified,
    hierarchies,
    ...(named.length > 0 && { namedMounts: named.map(({ mountPoint }) => mountPoint) }),
  };
}

/** Memory breaks a tie, as its limit is the one that keeps a host alive. The freezer alone still lets v1 stop tasks. */
const WORTH = { memory: 5, cpu: 4, cpuset: 4, pids: 2, freezer: 0.5 } as const;

function chooseVersion(unified: Hierarchy | undefined, hierarchies: readonly Hierarchy[]): 1 | 2 | undefined {
  if (hierarchies.length === 0) return unified && 2;
  if (!unified) return 1;
  const worthOf = (controllers: readonly string[]): number =>
    Object.entries(WORTH).reduce((sum, [name, worth]) => (controllers.includes(name) ? sum + worth : sum), 0);
  return worthOf(hierarchies.flatMap(({ controllers }) => controllers)) > worthOf(unified.controllers) ? 1 : 2;
}

/** Paths by controller; v2's is under the empty name. A path may contain colons. */
function parseOwnCgroups(text: string): Map<string, string> {
  const paths = new Map<string, string>();
  for (const [, controllers = "", path = ""] of text.matchAll(/^\d+:([^:\n]*):(\/[^\n]*)$/gm)) {
    if (!path.endsWith(" (deleted)")) for (const name of controllers.split(",")) paths.set(name, path);
  }
  return paths;
}

/** Both the path and the mount's root are relative to our cgroup namespace, and either can lead out of it. */
function directoryOf({ root, mountPoint }: Mount, path: string | undefined): string | undefined {
  if (path === undefined || !isWithin(path, root)) return undefined;
  const below = path.slice(root.length).split("/");
  return below.includes("..") ? undefined : posix.join(mountPoint, ...below);
}

/** Only the true root of the v2 hierarchy has no `cgroup.type`. */
export function isTrueRoot(files: HostFiles, directory: string): boolean {
  return !files.exists(`${directory}/cgroup.type`);
}
