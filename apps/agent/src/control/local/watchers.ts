import type { Clock } from "@cgwarden/core";
import type { Blocking } from "../../ports/workloads.ts";
import { Latch } from "../../util/latch.ts";
import { unlessAborted, waitUpTo } from "../../util/waiting.ts";

/** Blocking reads, by what each waits for, so that a change wakes no others. */
export class Watchers {
  readonly #clock: Clock;
  readonly #byKey = new Map<string, Set<Latch>>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Waits for the next `wake`, unless `index` is news to the caller already. Rejects once the signal aborts. */
  async wait(key: string, index: number, { afterIndex, waitMs, signal }: Blocking): Promise<void> {
    signal.throwIfAborted();
    if (index > afterIndex) return;
    const woken = new Latch();
    const waiting = this.#byKey.get(key) ?? new Set();
    this.#byKey.set(key, waiting.add(woken));
    try {
      await unlessAborted(waitMs ? waitUpTo(this.#clock, waitMs, woken.promise, signal) : woken.promise, signal);
    } finally {
      waiting.delete(woken);
      if (waiting.size === 0) this.#byKey.delete(key);
    }
  }

  wake(key: string): void {
    for (const woken of this.#byKey.get(key) ?? []) woken.open();
  }
}
