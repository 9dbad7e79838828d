import type { Clock, Release } from "@cgwarden/core";
import type { Allocation } from "../../model/allocation.ts";
import { groupOf } from "../../model/placed-task.ts";
import { toMilliseconds } from "../../model/units.ts";

/** Calls back once an allocation is older than its group's `max_run_duration`. */
export class RunDeadline {
  readonly #clock: Clock;
  readonly #onPassed: () => void;
  #cancelTimer: Release | undefined;

  constructor(clock: Clock, onPassed: () => void) {
    this.#clock = clock;
    this.#onPassed = onPassed;
  }

  /** `firstSeenMs` stands in where the record has no time of creation. */
  follow(allocation: Allocation, firstSeenMs: number): void {
    this.cancel();
    const { MaxRunDuration } = groupOf(allocation);
    if (!MaxRunDuration) return;
    const leftMs = (allocation.createdAtMs ?? firstSeenMs) + toMilliseconds(MaxRunDuration) - this.#clock.now();
    if (leftMs > 0) this.#cancelTimer = this.#clock.after(leftMs, this.#onPassed);
    else this.#onPassed();
  }

  cancel(): void {
    this.#cancelTimer?.();
  }
}
