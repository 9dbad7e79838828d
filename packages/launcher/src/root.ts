import { constants, existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Bind, Root } from "@cgwarden/core/launch";
import { LaunchError } from "@cgwarden/core/launch";
import { AT_FDCWD, DEFAULT_UMASK } from "./constants.ts";
import { canSetMountAttributes } from "./features.ts";
import { DESCRIPTOR } from "./spawner-image.ts";
import { struct64, type Table } from "./table.ts";

// The first four have the same values as mount attributes.
const MS_RDONLY = 1;
const MS_NOSUID = 2;
const MS_NODEV = 4;
const MS_NOEXEC = 8;
const MS_REMOUNT = 0x20;
const MS_BIND = 0x1000;
const MS_REC = 0x4000;
const MS_PRIVATE = 0x40000;
const INERT = MS_NOSUID | MS_NODEV | MS_NOEXEC;
const MNT_DETACH = 2;
const AT_RECURSIVE = 0x8000;
const O_PATH = 0o10000000;
const S_IFCHR = 0o020000;
const S_IFREG = 0o100000;

/** The new root is assembled over a folder that every host has and that holds no bind's source. */
const STAGE = "/proc";
const DEVICES = { null: 0x103, zero: 0x105, full: 0x107, random: 0x108, urandom: 0x109, tty: 0x500 };
const DEVICE_LINKS = {
  ptmx: "pts/ptmx",
  fd: "/proc/self/fd",
  stdin: "/proc/self/fd/0",
  stdout: "/proc/self/fd/1",
  stderr: "/proc/self/fd/2",
};
/** Root may write to these with no capability, and they act on the whole host. */
const HOST_WIDE_SETTINGS = ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"];
const KERNEL_MEMORY = "/proc/kcore";

interface ResolvedBind extends Required<Omit<Bind, "overlay">>, Pick<Bind, "overlay"> {
  readonly isDirectory: boolean;
}

export function makeMountsPrivate(table: Table): void {
  table.add("make the mounts private", "mount", [0, "/", 0, MS_REC | MS_PRIVATE, 0]);
}

/** Adds the steps that build `root` and move into it. Nothing is made on the host, so nothing is left to clean up. */
export function buildRoot(table: Table, root: Root): void {
  const binds = root.binds.map(resolveBind).sort((a, b) => a.target.length - b.target.length);
  const hidden = (root.hidden ?? []).filter((path) => existsSync(path)).map((path) => realpathSync.native(path));
  table.attempt("umask", [0]);
  table.add("mount the root", "mount", ["tmpfs", STAGE, "tmpfs", MS_NOSUID | MS_NODEV, "mode=1777"]);
  mountKernelFilesystems(table);
  const made = new Set(["/", "/proc", "/sys", "/dev"]);
  for (const [index, bind] of binds.entries()) {
    // Inside another bind, making a mount point would write to the host.
    const isNested = binds.slice(0, index).some((outer) => isWithin(bind.target, outer.target));
    if (!isNested) makeMountPoint(table, bind.target, bind.isDirectory, made);
    mountBind(table, bind);
    const covered = hidden.filter((path) => isWithin(path, bind.source));
    const isOutermost = (path: string): boolean => !covered.some((other) => other !== path && isWithin(path, other));
    for (const path of new Set(covered.filter(isOutermost))) hide(table, path, bind);
  }
  table.add("enter the root", "chdir", [STAGE]);
  table.add("enter the root", "pivot_root", [".", "."]);
  table.add("let go of the host's root", "umount2", [".", MNT_DETACH]);
  table.attempt("chdir", ["/"]);
  table.attempt("umask", [DEFAULT_UMASK]);
}

function resolveBind({ source, target = source, writable = false, noFollow = false, overlay }: Bind): ResolvedBind {
  if (overlay !== undefined && (writable || noFollow))
    throw new LaunchError(`the bind of ${source} has an overlay, so it cannot be writable or noFollow`, {
      code: "EINVAL",
    });
  try {
    const real = noFollow
      ? resolve(realpathSync.native(dirname(source)), basename(source))
      : realpathSync.native(source);
    const stats = lstatSync(real);
    if (stats.isSymbolicLink()) throw Object.assign(new Error("it is a symlink"), { code: "ELOOP" });
    return {
      source: real,
      target: resolve("/", target),
      writable,
      noFollow,
      overlay,
      isDirectory: stats.isDirectory(),
    };
  } catch (cause) {
    const { code = "EINVAL" } = cause as NodeJS.ErrnoException;
    throw new LaunchError(`cannot bind ${source} (${code})`, { code, cause });
  }
}

function mountKernelFilesystems(table: Table): void {
  const mount = (type: string, target: string, flags: number, data: string | 0 = 0): void => {
    table.add(`make ${target}`, "mkdirat", [AT_FDCWD, STAGE + target, 0o755]);
    table.add(`mount ${target}`, "mount", [type, STAGE + target, type, flags, data]);
  };
  mount("proc", "/proc", INERT);
  for (const path of HOST_WIDE_SETTINGS.filter((path) => existsSync(path))) {
    table.add(`protect ${path}`, "mount", [STAGE + path, STAGE + path, 0, MS_BIND, 0]);
    table.add(`protect ${path}`, "mount", [0, STAGE + path, 0, MS_REMOUNT | MS_BIND | MS_RDONLY | INERT, 0]);
  }
  mount("sysfs", "/sys", MS_RDONLY | INERT);
  if (existsSync("/sys/firmware")) mountEmpty(table, "/sys/firmware");
  mount("tmpfs", "/dev", MS_NOSUID, "mode=755");
  mount("devpts", "/dev/pts", MS_NOSUID | MS_NOEXEC, "newinstance,ptmxmode=0666,mode=0620");
  table.add("make /dev/shm", "mkdirat", [AT_FDCWD, `${STAGE}/dev/shm`, 0o1777]);
  // Nodes of its own, not binds: a chmod inside must not reach the host's /dev/null.
  for (const [name, device] of Object.entries(DEVICES)) {
    table.add(`make /dev/${name}`, "mknodat", [AT_FDCWD, `${STAGE}/dev/${name}`, S_IFCHR | 0o666, device]);
  }
  if (existsSync(KERNEL_MEMORY)) hideFile(table, KERNEL_MEMORY);
  for (const [name, destination] of Object.entries(DEVICE_LINKS)) {
    table.add(`make /dev/${name}`, "symlinkat", [destination, AT_FDCWD, `${STAGE}/dev/${name}`]);
  }
}

function makeMountPoint(table: Table, path: string, isDirectory: boolean, made: Set<string>): void {
  if (made.has(path)) return;
  made.add(path);
  makeMountPoint(table, dirname(path), true, made);
  if (isDirectory) table.add(`make ${path}`, "mkdirat", [AT_FDCWD, STAGE + path, 0o755]);
  else table.add(`make ${path}`, "mknodat", [AT_FDCWD, STAGE + path, S_IFREG | 0o644, 0]);
}

function mountBind(table: Table, bind: ResolvedBind): void {
  const { source, target } = bind;
  const binding = `bind ${source} to ${target}`;
  if (bind.overlay !== undefined) {
    mountOverlay(table, bind, bind.overlay);
    return;
  }
  if (bind.noFollow) {
    // By descriptor, as the entry may have been swapped for a symlink since we looked.
    table.add(binding, "openat", [AT_FDCWD, source, O_PATH | constants.O_NOFOLLOW]);
    table.add(binding, "mount", [
      `${STAGE}/proc/self/fd/${DESCRIPTOR.scratch}`,
      STAGE + target,
      0,
      MS_BIND | MS_REC,
      0,
    ]);
    table.attempt("close", [DESCRIPTOR.scratch]);
  } else {
    table.add(binding, "mount", [source, STAGE + target, 0, MS_BIND | MS_REC, 0]);
  }
  if (bind.writable) return;
  const purpose = `make ${target} read-only`;
  if (canSetMountAttributes()) {
    const attributes = struct64(MS_RDONLY | MS_NOSUID, 0, 0, 0);
    table.add(purpose, "mount_setattr", [AT_FDCWD, STAGE + target, AT_RECURSIVE, attributes, attributes.length]);
    return;
  }
  for (const [path, flags] of mountsOf(source)) {
    const remount = MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | flags;
    table.add(purpose, "mount", [0, STAGE + insidePath(path, bind), 0, remount, 0]);
  }
}

/** With no upper layer, overlayfs is read-only. It leaves out the mounts below a layer, so those are bound again. */
function mountOverlay(table: Table, bind: ResolvedBind, overlay: string): void {
  const { source, target } = bind;
  const purpose = `lay ${overlay} over ${target} with overlayfs`;
  const layers = `lowerdir=${STAGE}/proc/self/fd/${DESCRIPTOR.scratch}:${source.replace(/[\\:,]/g, "\\$&")}`;
  table.add(purpose, "openat", [AT_FDCWD, resolve(overlay), O_PATH | constants.O_NOFOLLOW | constants.O_DIRECTORY]);
  table.add(purpose, "mount", ["overlay", STAGE + target, "overlay", MS_RDONLY | MS_NOSUID | MS_NODEV, layers]);
  table.attempt("close", [DESCRIPTOR.scratch]);
  for (const path of mountsOf(source).keys()) {
    const isCovered = existsSync(overlay + path.slice(source.length));
    if (!isCovered) mountBind(table, { ...bind, source: path, target: insidePath(path, bind), overlay: undefined });
  }
}

/** `source` and the mounts below it, each with the flags that a remount would otherwise drop. */
function mountsOf(source: string): Map<string, number> {
  const mounts = new Map([[source, 0]]);
  let nearest = "";
  for (const line of readFileSync("/proc/self/mountinfo", "utf8").trimEnd().split("\n")) {
    const [escaped = "", options = ""] = line.split(" ").slice(4);
    const path = escaped.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
    const flags = (options.includes("nodev") ? MS_NODEV : 0) | (options.includes("noexec") ? MS_NOEXEC : 0);
    if (isWithin(source, path) && path.length >= nearest.length) {
      nearest = path;
      mounts.set(source, flags);
    } else if (isWithin(path, source) && existsSync(path)) mounts.set(path, flags);
  }
  return mounts;
}

function hide(table: Table, path: string, bind: ResolvedBind): void {
  const inside = insidePath(path, bind);
  if (statSync(path).isDirectory()) mountEmpty(table, inside);
  else hideFile(table, inside);
}

function hideFile(table: Table, target: string): void {
  table.add(`hide ${target}`, "mount", [`${STAGE}/dev/null`, STAGE + target, 0, MS_BIND, 0]);
}

function mountEmpty(table: Table, target: string): void {
  table.add(`hide ${target}`, "mount", ["tmpfs", STAGE + target, "tmpfs", MS_RDONLY | INERT, "mode=755"]);
}

function insidePath(hostPath: string, { source, target }: ResolvedBind): string {
  return resolve(target, `./${hostPath.slice(source.length)}`);
}

function isWithin(path: string, directory: string): boolean {
  return path === directory || directory === "/" || path.startsWith(`${directory}/`);
}
