import type { FilePort } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";

/** Reads a tree that others are changing, and remembers what it was not allowed to see. */
export class Reader {
  readonly notChecked = new Set<string>();
  /** Paths that exist but could not be read. */
  readonly #refused: string[] = [];
  readonly #files: FilePort;

  constructor(files: FilePort) {
    this.#files = files;
  }

  text(path: string): string | undefined {
    return this.#attempt(path, () => this.#files.read(path))?.trim();
  }

  children(directory: string): string[] {
    return this.#attempt(directory, () => this.#files.listDirectories(directory))?.sort() ?? [];
  }

  exists(path: string): boolean {
    return this.#files.exists(path);
  }

  /** `directory` and every cgroup below it, parents first. */
  subtree(directory: string): string[] {
    return [directory, ...this.children(directory).flatMap((child) => this.subtree(`${directory}/${child}`))];
  }

  /** The processes directly in a cgroup. On v2, one in another pid namespace shows as 0. */
  processes(directory: string): number[] {
    return (this.text(`${directory}/cgroup.procs`)?.match(/\d+/g) ?? []).map(Number);
  }

  sawAllOf(directory: string): boolean {
    return !this.#refused.some((path) => `${path}/`.startsWith(`${directory}/`));
  }

  #attempt<Result>(path: string, call: () => Result): Result | undefined {
    try {
      return call();
    } catch (error) {
      const code = errnoOf(error);
      if (code === undefined) throw error;
      // The first two mean that it is gone. A threaded cgroup's processes are listed by its parent.
      if (!["ENOENT", "ENODEV", "EOPNOTSUPP", "ENOTSUP"].includes(code)) {
        this.#refused.push(path);
        this.notChecked.add(`cannot read ${path}: ${code}`);
      }
      return undefined;
    }
  }
}
