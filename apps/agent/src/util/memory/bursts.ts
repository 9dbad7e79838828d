import { type Clock, type Release, systemClock } from "@cgwarden/core";

const LULL_MS = 10_000;

/** Counts work, and calls `onOver` once `burstSize` of it has been done and a lull has followed. */
export class BurstWatch {
  readonly #burstSize: number;
  readonly #onOver: () => void;
  readonly #clock: Clock;
  #done = 0;
  #cancel: Release | undefined;

  constructor(burstSize: number, onOver: () => void, clock: Clock = systemClock) {
    this.#burstSize = burstSize;
    this.#onOver = onOver;
    this.#clock = clock;
  }

  count(work: number): void {
    this.#done += work;
    if (this.#done >= this.#burstSize) this.#cancel ??= this.#awaitLull();
  }

  close(): void {
    this.#cancel?.();
  }

  /** A trickle counts as a lull, as some nodes never fall silent. */
  #awaitLull(): Release {
    const doneBefore = this.#done;
    return this.#clock.after(LULL_MS, () => {
      const isBusy = this.#done - doneBefore > this.#burstSize / 10;
      this.#cancel = isBusy ? this.#awaitLull() : undefined;
      if (isBusy) return;
      this.#done = 0;
      this.#onOver();
    });
  }
}
