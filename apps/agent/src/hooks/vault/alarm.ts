import type { Clock } from "@cgwarden/core";
import { Latch } from "../../util/latch.ts";
import { Listeners } from "../../util/listeners.ts";
import { waitUpTo } from "../../util/waiting.ts";

/** Sleeps that can be cut short. */
export class Alarm {
  readonly #clock: Clock;
  readonly #sleepers = new Listeners<[]>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  async sleepUntil(atMs: number, signal: AbortSignal): Promise<void> {
    const rung = new Latch();
    const release = this.#sleepers.add(rung.open);
    await waitUpTo(this.#clock, atMs - this.#clock.now(), rung.promise, signal);
    release();
    signal.throwIfAborted();
  }

  ring(): void {
    this.#sleepers.notify();
  }
}
