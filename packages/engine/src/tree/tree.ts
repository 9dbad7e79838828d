import type { Limits } from "@cgwarden/core";
import { KernelError, type Release } from "@cgwarden/core";
import { retry, Serial } from "@cgwarden/core/util";
import { CoreLedger } from "../cores/ledger.ts";
import { type Cgroupfs, isGone } from "../kernel/cgroupfs.ts";
import type { Dialect } from "./dialect.ts";
import type { Layout } from "./layout.ts";

const EXIT_PATIENCE_MS = 5000;

/** One parent and what all its groups have in common. */
export class Tree {
  readonly dialect: Dialect;
  readonly fs: Cgroupfs;
  readonly layout: Layout;
  /** What this process has set on the parent. */
  budget: Limits = {};
  readonly #turns = new Serial();
  #ledger: CoreLedger | undefined;

  constructor(dialect: Dialect) {
    this.dialect = dialect;
    this.fs = dialect.fs;
    this.layout = dialect.layout;
  }

  /** Absent without the cpuset controller. */
  get ledger(): CoreLedger | undefined {
    const files = this.dialect.cpuset;
    if (!files) return undefined;
    this.#ledger ??= new CoreLedger(this.fs, this.layout, files);
    return this.#ledger;
  }

  /** Sets what the folders and the parent protect from the groups alone. The caller holds the lock. */
  recountProtections(): void {
    for (const protection of this.dialect.protections) protection.recount();
  }

  /** Runs `operation` while no other, in any process, adds a group, tidies one or moves a core. */
  locked<T>(operation: () => T | Promise<T>): Promise<T> {
    return this.#turns.run(() => {
      const release = this.#tryLock();
      return release ? holding(release, operation) : this.#waitForLock().then((won) => holding(won, operation));
    });
  }

  /** Resolves once this process's earlier calls to `locked` have ended. */
  idle(): Promise<void> {
    return this.#turns.run(() => undefined);
  }

  /** Whether a live owner, in this process or another, holds the group that has these directories. */
  isHeld(directories: readonly string[]): boolean {
    if (directories[0] === undefined) return false;
    try {
      const release = this.fs.tryLock(directories[0]);
      release?.();
      return release === undefined;
    } catch (error) {
      if (isGone(error)) return false;
      throw error;
    }
  }

  /** On v2 this sees processes of other pid namespaces too. */
  hasProcesses(directories: readonly string[]): boolean {
    if (this.layout.version === 1) return directories.some((directory) => this.fs.processes([directory]).length > 0);
    return directories.some((directory) =>
      this.fs.readIfPresent(`${directory}/cgroup.events`)?.includes("populated 1"),
    );
  }

  /** A process that is exiting cannot be moved, but keeps its cgroup for a moment. */
  async removeOnceEmpty(directory: string): Promise<void> {
    await retry(this.fs.ports.clock, () => this.fs.tryRemove(directory), EXIT_PATIENCE_MS);
    this.fs.remove(directory);
  }

  #tryLock(): Release | undefined {
    try {
      return this.fs.tryLock(this.layout.lockDirectory);
    } catch (error) {
      if (!isGone(error)) throw error;
      this.dialect.createParent();
      return this.fs.tryLock(this.layout.lockDirectory);
    }
  }

  async #waitForLock(): Promise<Release> {
    let release: Release | undefined;
    await retry(this.fs.ports.clock, () => {
      release = this.#tryLock();
      return release !== undefined;
    });
    if (release) return release;
    const hint = "another process has held it for 30 s and may be stopped; lslocks shows which";
    throw new KernelError({ operation: "lock", path: this.layout.lockDirectory, code: "ETIMEDOUT", hint });
  }
}

function holding<T>(release: Release, operation: () => T | Promise<T>): T | Promise<T> {
  let result: T | Promise<T> | undefined;
  try {
    result = operation();
    return result instanceof Promise ? result.finally(release) : result;
  } finally {
    if (!(result instanceof Promise)) release();
  }
}
