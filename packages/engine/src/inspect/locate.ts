import { type Hierarchy, type InspectTarget, InvalidInputError, KernelError } from "@cgwarden/core";
import type { Cgroupfs } from "../kernel/cgroupfs.ts";

/** A cgroup in one hierarchy. `path` is below the mount point, and empty for the root. */
export interface Branch {
  readonly mount: Hierarchy;
  readonly path: string;
}

const LONGEST_PATH = 4096;

/** The target in each of `mounts` that has it. `nameOf` is what `/proc/<pid>/cgroup` calls a hierarchy. */
export function locate(
  fs: Cgroupfs,
  mounts: readonly Hierarchy[],
  { path, pid, ...unknown }: InspectTarget,
  nameOf: (mount: Hierarchy) => string,
): Branch[] {
  for (const key in unknown) throw new InvalidInputError("option", key, "expected one of path, pid, ports");
  if (path !== undefined && pid !== undefined)
    throw new InvalidInputError("pid", pid, "give a path or a pid, not both");
  const branches = path === undefined ? ofProcess(fs, mounts, pid, nameOf) : atPath(mounts, path);
  const found = branches.filter(({ mount, path }) => fs.exists(mount.mountPoint + path));
  if (found.length > 0) return found;
  const hint = branches.length > 0 ? "there is no such cgroup" : "it lies outside the cgroups that this mount shows";
  throw new KernelError({
    operation: "inspect",
    path: path ?? `the cgroup of pid ${pid ?? "self"}`,
    code: "ENOENT",
    hint,
  });
}

function atPath(mounts: readonly Hierarchy[], path: string): Branch[] {
  if (typeof path !== "string" || path.length > LONGEST_PATH || path.includes("\0") || path.split("/").includes(".."))
    throw new InvalidInputError("cgroup path", path, 'expected one such as "/system.slice", with no ".."');
  const prefix = mounts.find(({ mountPoint }) => `${path}/`.startsWith(`${mountPoint}/`))?.mountPoint ?? "";
  return mounts.map((mount) => ({ mount, path: normal(path.slice(prefix.length)) }));
}

function ofProcess(
  fs: Cgroupfs,
  mounts: readonly Hierarchy[],
  pid: number | undefined,
  nameOf: (mount: Hierarchy) => string,
): Branch[] {
  if (pid !== undefined && !(Number.isSafeInteger(pid) && pid > 0))
    throw new InvalidInputError("pid", pid, "expected a number from 1 up");
  const text = fs.readProcessFile(pid ?? "self", "cgroup");
  if (text === undefined) {
    const hint = "there is no such process, or /proc hides it";
    throw new KernelError({ operation: "inspect", path: `the cgroup of pid ${pid}`, code: "ESRCH", hint });
  }
  const lines = [...text.matchAll(/^\d+:([^:\n]*):(\/[^\n]*)$/gm)];
  return mounts.flatMap((mount) => {
    const path = lines.find(([, names = ""]) => names.split(",").includes(nameOf(mount)))?.[2];
    const root = normal(mount.root ?? "");
    if (path === undefined || !`${path}/`.startsWith(`${root}/`)) return [];
    const below = normal(path.slice(root.length));
    return below.split("/").includes("..") ? [] : { mount, path: below };
  });
}

function normal(path: string): string {
  return path
    .split("/")
    .flatMap((segment) => (segment === "" || segment === "." ? [] : `/${segment}`))
    .join("");
}
