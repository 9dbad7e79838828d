import type { Release } from "@cgwarden/core";

/** `flock()`. A lock is on the inode, so it follows a rename and does not pass to a new directory of the same name. */
export class LockTable {
  readonly #locks = new Map<unknown, { readonly mode: string; holders: number }>();

  tryLock(inode: unknown, mode: "shared" | "exclusive"): Release | undefined {
    const lock = this.#locks.get(inode) ?? { mode, holders: 0 };
    if (lock.holders > 0 && (mode === "exclusive" || lock.mode === "exclusive")) return undefined;
    lock.holders++;
    this.#locks.set(inode, lock);
    return () => {
      if (--lock.holders === 0) this.#locks.delete(inode);
    };
  }
}
