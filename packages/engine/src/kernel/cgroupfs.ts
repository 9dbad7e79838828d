import { KernelError, type KernelPorts, type Release } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import { hintFor } from "./hints.ts";

/** A removed cgroup gives ENOENT to a new open, and ENODEV to a file that was open already. */
export function isGone(error: unknown): boolean {
  const code = errnoOf(error);
  return code === "ENOENT" || code === "ENODEV";
}

export function kernelError(operation: string, path: string, cause: unknown): unknown {
  const code = errnoOf(cause);
  return code ? new KernelError({ operation, path, code, hint: hintFor(operation, path, code), cause }) : cause;
}

/** The file and lock ports, with errors that say what failed and why. */
export class Cgroupfs {
  readonly ports: KernelPorts;

  constructor(ports: KernelPorts) {
    this.ports = ports;
  }

  read(path: string): string {
    try {
      return this.ports.files.read(path).trim();
    } catch (error) {
      throw kernelError("read", path, error);
    }
  }

  readIfPresent(path: string): string | undefined {
    try {
      return this.ports.files.read(path).trim();
    } catch (error) {
      if (isGone(error)) return undefined;
      throw kernelError("read", path, error);
    }
  }

  write(path: string, value: string): void {
    try {
      // Writing no bytes would succeed and change nothing.
      this.ports.files.write(path, value || "\n");
    } catch (error) {
      throw kernelError(`write "${value}" to`, path, error);
    }
  }

  /** Returns whether the file was there. */
  writeIfPresent(path: string, value: string): boolean {
    try {
      this.write(path, value);
      return true;
    } catch (error) {
      if (isGone(error)) return false;
      throw error;
    }
  }

  async writeBlocking(path: string, value: string): Promise<void> {
    try {
      await this.ports.files.writeBlocking(path, value);
    } catch (error) {
      throw kernelError(`write "${value}" to`, path, error);
    }
  }

  exists(path: string): boolean {
    return this.ports.files.exists(path);
  }

  create(directory: string): void {
    try {
      this.ports.files.mkdir(directory);
    } catch (error) {
      throw kernelError("create", directory, error);
    }
  }

  /** Returns whether it had to. */
  createIfMissing(directory: string): boolean {
    if (this.exists(directory)) return false;
    try {
      this.create(directory);
      return true;
    } catch (error) {
      if (errnoOf(error) === "EEXIST") return false;
      throw error;
    }
  }

  /** Removes a cgroup and its descendants. Returns false if a process keeps one of them. */
  tryRemove(directory: string): boolean {
    if (this.#tryRemoveLeaf(directory)) return true;
    const below = this.children(directory);
    return below.every((child) => this.tryRemove(`${directory}/${child}`)) && this.#tryRemoveLeaf(directory);
  }

  remove(directory: string): void {
    if (this.tryRemove(directory)) return;
    const hint = `in the way: ${this.describeProcesses(this.processes([directory]))}`;
    throw new KernelError({ operation: "remove", path: directory, code: "EBUSY", hint });
  }

  #tryRemoveLeaf(directory: string): boolean {
    try {
      this.ports.files.rmdir(directory);
    } catch (error) {
      if (errnoOf(error) === "EBUSY") return false;
      if (!isGone(error)) throw kernelError("remove", directory, error);
    }
    return true;
  }

  rename(from: string, to: string): void {
    try {
      this.ports.files.rename(from, to);
    } catch (error) {
      throw kernelError("rename", from, error);
    }
  }

  /** None, if the cgroup is gone. */
  children(directory: string): string[] {
    try {
      return this.ports.files.listDirectories(directory);
    } catch (error) {
      if (isGone(error)) return [];
      throw kernelError("list", directory, error);
    }
  }

  /** A cgroup and its descendants, parents first. */
  subtree(directory: string): string[] {
    return [directory, ...this.children(directory).flatMap((child) => this.subtree(`${directory}/${child}`))];
  }

  /** The processes directly in one cgroup. Those of another pid namespace show as 0, and are left out. */
  ownProcesses(directory: string): number[] {
    try {
      const listing = this.readIfPresent(`${directory}/cgroup.procs`);
      return listing ? listing.split("\n").map(Number).filter(Boolean) : [];
    } catch (error) {
      // A threaded cgroup's processes are listed by the domain above it.
      if (errnoOf(error) === "EOPNOTSUPP" || errnoOf(error) === "ENOTSUP") return [];
      throw error;
    }
  }

  /** The processes in or below any of `directories`, ascending. */
  processes(directories: readonly string[]): number[] {
    const pids = directories.flatMap((top) => this.subtree(top)).flatMap((directory) => this.ownProcesses(directory));
    return [...new Set(pids)].sort((a, b) => a - b);
  }

  /** Moves what `list` returns, again and again, since a process may fork before its turn. */
  async moveProcesses(list: () => readonly number[], destination: string): Promise<void> {
    const moved = new Set<number>();
    for (let round = 0; round < MOST_MOVING_ROUNDS; round++) {
      const waiting = list().filter((pid) => !moved.has(pid));
      if (waiting.length === 0) return;
      for (const pid of waiting) {
        moved.add(pid);
        await this.writeBlocking(`${destination}/cgroup.procs`, String(pid)).catch((error: unknown) => {
          if (errnoOf(error) !== "ESRCH") throw error;
        });
      }
    }
    const hint = `they fork faster than they move: ${this.describeProcesses(list())}`;
    throw new KernelError({ operation: "move processes to", path: destination, code: "ETIMEDOUT", hint });
  }

  /** A file of /proc/PID, unless the process is gone or not ours to look at. */
  readProcessFile(pid: number | "self", file: string): string | undefined {
    try {
      return this.ports.files.read(`/proc/${pid}/${file}`);
    } catch (error) {
      if (["ENOENT", "ESRCH", "EACCES", "EPERM"].includes(errnoOf(error) ?? "")) return undefined;
      throw kernelError("read", `/proc/${pid}/${file}`, error);
    }
  }

  /** A variable of a process's first environment. */
  variableOf(pid: number, name: string): string | undefined {
    const entries = this.readProcessFile(pid, "environ")?.split("\0");
    return entries?.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
  }

  describeProcesses(pids: readonly number[]): string {
    if (pids.length === 0) return "no visible process";
    const named = pids.slice(0, MOST_NAMED_PROCESSES).map((pid) => {
      const command = this.readProcessFile(pid, "comm")?.replace(/\p{Cc}/gu, "");
      return command ? `pid ${pid} ${command}` : `pid ${pid}`;
    });
    return named.join(", ") + (pids.length > named.length ? ` and ${pids.length - named.length} more` : "");
  }

  tryLock(directory: string): Release | undefined {
    try {
      return this.ports.locks.tryLock(directory, "exclusive");
    } catch (error) {
      throw kernelError("lock", directory, error);
    }
  }
}

const MOST_MOVING_ROUNDS = 100;
const MOST_NAMED_PROCESSES = 8;
