import { sleep } from "./clock.ts";
import type { Clock } from "./ports.ts";

/** How long the kernel gets to empty or freeze a group, and another process to release the tree. */
export const PATIENCE_MS = 30_000;
const LONGEST_PAUSE_MS = 50;

/**
 * Tries `attempt` with growing pauses until it returns true, and says whether it did. It adds the pauses up rather
 * than read the time, so that a step of the system clock cannot cut it short or make it endless.
 */
export async function retry(
  clock: Clock,
  attempt: (round: number) => boolean | Promise<boolean>,
  patienceMs = PATIENCE_MS,
): Promise<boolean> {
  for (let round = 0, waitedMs = 0; ; round++) {
    if (await attempt(round)) return true;
    if (waitedMs >= patienceMs) return false;
    const pauseMs = Math.min(2 ** round, LONGEST_PAUSE_MS);
    await sleep(clock, pauseMs);
    waitedMs += pauseMs;
  }
}

/** Runs operations one at a time, in call order. While it is idle, a synchronous one runs at once. */
export class Serial {
  #last: Promise<void> | undefined;

  run<T>(operation: () => T | Promise<T>): Promise<T> {
    let result: T | Promise<T>;
    try {
      result = this.#last ? this.#last.then(operation) : operation();
    } catch (error) {
      return Promise.reject(error);
    }
    if (!(result instanceof Promise)) return Promise.resolve(result);
    const settle = (): void => {
      if (this.#last === last) this.#last = undefined;
    };
    const last: Promise<void> = result.then(settle, settle);
    this.#last = last;
    return result;
  }
}
