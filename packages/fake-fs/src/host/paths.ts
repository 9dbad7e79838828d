import { posix } from "node:path";
import type { Cgroup } from "../cgroup.ts";
import { findFile, type NamedFile } from "../controllers/index.ts";
import { fail } from "../errno.ts";
import type { Machine, Mount } from "../machine.ts";
import type { Process } from "../process.ts";
import { type FileTable, machineFiles } from "./machine-files.ts";
import { isUnder, PROCESS_FILES } from "./process-files.ts";

export type Entry =
  | { readonly kind: "cgroup"; readonly cgroup: Cgroup; readonly mount: Mount }
  | { readonly kind: "control"; readonly cgroup: Cgroup; readonly mount: Mount; readonly file: NamedFile }
  | { readonly kind: "directory"; readonly path: string }
  | { readonly kind: "file"; readonly read: () => string };

const NORMAL_PATH = /^(\/[^/.][^/]*)+$/;

/** Finds what a path names, through mounts and symbolic links. */
export class Paths {
  readonly #machine: Machine;
  readonly #files: FileTable;
  /** The subdirectories of each directory outside cgroupfs. */
  readonly #directories = new Map<string, Set<string>>();
  /** Such as `cpu` to `cpu,cpuacct`. */
  readonly #links = new Map<string, string>();

  constructor(machine: Machine, extraFiles: Readonly<Record<string, string>>) {
    this.#machine = machine;
    this.#files = machineFiles(machine);
    for (const [path, text] of Object.entries(extraFiles)) this.#files.set(posix.resolve("/", path), () => text);
    for (const path of this.#files.keys()) this.#addDirectory(posix.dirname(path));
    for (const path of ["/sys/fs/cgroup", "/dev", "/run"]) this.#addDirectory(path);
    if (machine.systemd) this.#addDirectory("/run/systemd/system");
    for (const { path } of machine.mounts) {
      this.#addDirectory(path);
      const names = posix.basename(path).split(",");
      if (names.length > 1) for (const name of names) this.#links.set(posix.join(path, "..", name), path);
    }
  }

  /** Throws ENOENT for a missing entry, and ENOTDIR for a path through a file. */
  get(path: string, viewer: Process): Entry {
    return this.find(path, viewer) ?? fail("ENOENT");
  }

  find(given: string, viewer: Process): Entry | undefined {
    let path = NORMAL_PATH.test(given) ? given : posix.resolve("/", given);
    for (const [link, target] of this.#links) if (isUnder(path, link)) path = target + path.slice(link.length);
    const mount = this.#machine.mounts.findLast((each) => isUnder(path, each.path));
    if (!mount?.hierarchy) return this.#findOutside(path, viewer);
    const root = viewer.namespaceRoot(mount.hierarchy);
    const inside = `${viewer.namespace ? "" : mount.root}/${path.slice(mount.path.length)}`;
    let entry: Entry = { kind: "cgroup", cgroup: root, mount };
    for (const name of inside.split("/").filter(Boolean)) {
      if (entry.kind !== "cgroup") fail("ENOTDIR");
      const { cgroup }: { cgroup: Cgroup } = entry;
      const child = cgroup.children.get(name);
      const file: NamedFile | undefined = child ? undefined : findFile(cgroup, name);
      if (file) entry = { kind: "control", cgroup, mount, file };
      else if (child) entry = { kind: "cgroup", cgroup: child, mount };
      else return undefined;
    }
    return entry;
  }

  subdirectories(path: string): string[] {
    const pids = path === "/proc" ? [...this.#machine.processes.keys()].map(String) : [];
    return [...(this.#directories.get(path) ?? []), ...pids];
  }

  /** Where `cgroup` shows to a process outside any namespace. */
  directoryOf(cgroup: Cgroup): string | undefined {
    const { path } = cgroup;
    const mount = this.#machine.mounts.findLast(
      (each) => each.hierarchy === cgroup.hierarchy && isUnder(path, each.root),
    );
    return mount && posix.resolve(mount.path, posix.relative(mount.root, path));
  }

  #findOutside(path: string, viewer: Process): Entry | undefined {
    const read = this.#files.get(path);
    if (read) return { kind: "file", read };
    const [, pid, name] = /^\/proc\/(self|\d+)(?:\/(.+))?$/.exec(path) ?? [];
    if (pid === undefined) return this.#directories.has(path) ? { kind: "directory", path } : undefined;
    const process = pid === "self" ? viewer : this.#machine.processes.get(Number(pid));
    if (!process) return undefined;
    if (name === undefined) return { kind: "directory", path };
    const describe = PROCESS_FILES.get(name);
    return describe && { kind: "file", read: () => describe(process, viewer) };
  }

  #addDirectory(path: string): Set<string> {
    let names = this.#directories.get(path);
    if (names) return names;
    names = new Set();
    this.#directories.set(path, names);
    if (path !== "/") this.#addDirectory(posix.dirname(path)).add(posix.basename(path));
    return names;
  }
}
