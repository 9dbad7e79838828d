import { posix } from "node:path";
import { owns } from "../controllers/membership.ts";
import { fail, Refusal } from "../errno.ts";
import type { Process } from "../process.ts";
import { makeCgroup, removeCgroup, renameCgroup } from "../tree.ts";
import type { Entry, Paths } from "./paths.ts";

type CgroupEntry = Extract<Entry, { kind: "cgroup" }>;

const PAGE_BYTES = 4096;
/** All that a process may write in the root of its own cgroup namespace under `nsdelegate`. */
export const DELEGATED_FILES = ["cgroup.procs", "cgroup.threads", "cgroup.subtree_control"];

/** The file system calls of one process, with the checks in the kernel's order. */
export class FileCalls {
  readonly #paths: Paths;
  readonly #caller: Process;

  constructor(paths: Paths, caller: Process) {
    this.#paths = paths;
    this.#caller = caller;
  }

  get(path: string): Entry {
    return this.#paths.get(path, this.#caller);
  }

  read(path: string): string {
    const entry = this.get(path);
    if (entry.kind === "file") return entry.read();
    if (entry.kind !== "control") fail("EISDIR");
    const value = entry.file.read?.(entry.cgroup, this.#caller) ?? fail(this.#caller.uid === 0 ? "EINVAL" : "EACCES");
    return typeof value === "object" ? value.map((line) => `${line}\n`).join("") : `${value}\n`;
  }

  write(path: string, text: string): void {
    const entry = this.get(path);
    if (entry.kind === "cgroup" || entry.kind === "directory") fail("EISDIR");
    if (entry.kind === "file") fail("EACCES");
    this.#checkAccess(entry);
    const { cgroup, file } = entry;
    if (text === "") return;
    if (Buffer.byteLength(text) > PAGE_BYTES && !/(cpus|mems)$/.test(file.name)) fail("E2BIG");
    if (!file.write) fail("EINVAL");
    const { namespace } = this.#caller;
    const fenced = cgroup.hierarchy.flags.includes("nsdelegate") && namespace?.get(cgroup.hierarchy) === cgroup;
    if (fenced && !DELEGATED_FILES.includes(file.name)) fail("EPERM");
    file.write(cgroup, text, this.#caller);
  }

  mkdir(path: string): void {
    if (this.#paths.find(path, this.#caller)) fail("EEXIST");
    const parent = this.#parentOf(path);
    this.#checkAccess(parent);
    makeCgroup(parent.cgroup, posix.basename(path), this.#caller.uid);
  }

  rmdir(path: string): void {
    const entry = this.#paths.find(path, this.#caller);
    if (entry?.kind === "cgroup" && this.#isMountPoint(entry, path)) fail("EBUSY");
    const parent = this.#parentOf(path);
    this.#checkMount(parent);
    if (!entry) fail("ENOENT");
    this.#checkAccess(parent);
    removeCgroup(entry.kind === "cgroup" ? entry.cgroup : fail("ENOTDIR"));
  }

  rename(from: string, to: string): void {
    const [source, destination] = [this.#parentOf(from), this.#parentOf(to)];
    if (source.mount !== destination.mount) fail("EXDEV");
    this.#checkMount(source);
    const moved = this.get(from);
    const replaced = this.#paths.find(to, this.#caller);
    if (moved.kind === "cgroup" && destination.cgroup.isWithin(moved.cgroup)) fail("EINVAL");
    if (replaced?.kind === "cgroup" && source.cgroup.isWithin(replaced.cgroup)) fail("ENOTEMPTY");
    const name = posix.basename(to);
    if (source.cgroup === destination.cgroup && name === posix.basename(from)) return;
    this.#checkAccess(source);
    this.#checkAccess(destination);
    if (replaced && replaced.kind !== moved.kind) fail(moved.kind === "cgroup" ? "ENOTDIR" : "EISDIR");
    if (moved.kind === "cgroup" && source.cgroup !== destination.cgroup) this.#checkAccess(moved);
    if (source.cgroup.isV2) fail("EPERM");
    if (name.includes("\n")) fail("EINVAL");
    if (moved.kind !== "cgroup") fail("ENOTDIR");
    if (source.cgroup !== destination.cgroup) fail("EIO");
    if (replaced) fail("EEXIST");
    renameCgroup(moved.cgroup, name);
  }

  listDirectories(path: string): string[] {
    const entry = this.get(path);
    if (entry.kind === "directory") return this.#paths.subdirectories(entry.path);
    return entry.kind === "cgroup" ? [...entry.cgroup.children.keys()].sort() : fail("ENOTDIR");
  }

  exists(path: string): boolean {
    return succeeds(() => this.get(path));
  }

  isWritable(path: string): boolean {
    return succeeds(() => {
      const entry = this.get(path);
      if (entry.kind === "cgroup" || entry.kind === "control") this.#checkAccess(entry);
      else fail("EACCES");
    });
  }

  /** Nothing can be made or removed outside cgroupfs. */
  #parentOf(path: string): CgroupEntry {
    const parent = this.get(posix.dirname(path));
    return parent.kind === "cgroup" ? parent : fail(parent.kind === "directory" ? "EROFS" : "ENOTDIR");
  }

  #isMountPoint(entry: CgroupEntry, path: string): boolean {
    const parent = this.get(posix.dirname(path));
    return parent.kind !== "cgroup" || parent.mount !== entry.mount;
  }

  #checkMount({ mount }: Pick<CgroupEntry, "mount">): void {
    if (mount.readOnly || this.#caller.readOnlyMounts) fail("EROFS");
  }

  #checkAccess(entry: Extract<Entry, { kind: "cgroup" | "control" }>): void {
    this.#checkMount(entry);
    if (this.#caller.uid === 0) return;
    const allowed =
      entry.kind === "cgroup"
        ? owns(this.#caller, entry.cgroup, ".")
        : entry.file.write && owns(this.#caller, entry.cgroup, entry.file.name, entry.file.controller);
    if (!allowed) fail("EACCES");
  }
}

function succeeds(attempt: () => unknown): boolean {
  try {
    attempt();
    return true;
  } catch (thrown) {
    if (thrown instanceof Refusal) return false;
    throw thrown;
  }
}
