import type { Clock, Release } from "@cgwarden/core";

/** Its time never goes back, so no wait is stretched when someone sets the host's clock back. */
export interface NodeClock extends Clock {
  /** What the host's clock showed at that time. Use it for all that is shown, or compared with another's time. */
  wallTime(atMs: number): number;
}

export interface ClockState {
  readonly latestMs: number;
  /** From each time on, how far this clock was ahead of the host's. */
  readonly steps: readonly (readonly [fromMs: number, aheadMs: number])[];
}

/** Less is noise, or NTP at work. */
const SMALLEST_STEP_MS = 500;
const STEPS_KEPT = 16;

/** The host's clock, plus what that has been set back by. A step forward uses that lead up, and is then followed. */
export class SteadyClock implements NodeClock {
  readonly #wall: Clock;
  readonly #monotonic: () => number;
  #steps: ClockState["steps"];
  #latestMs: number;
  #readAtMs: number;

  constructor(wall: Clock, monotonic: () => number, stored: ClockState = { latestMs: 0, steps: [] }) {
    this.#wall = wall;
    this.#monotonic = monotonic;
    this.#steps = stored.steps;
    // The time since the last agent is unknown, so only a step back can be told.
    const behindMs = stored.latestMs - (wall.now() + this.#aheadMs);
    if (behindMs >= SMALLEST_STEP_MS) this.#step(stored.latestMs + 1, this.#aheadMs + behindMs + 1);
    this.#latestMs = Math.max(stored.latestMs, wall.now() + this.#aheadMs);
    this.#readAtMs = monotonic();
  }

  /** For the next agent. */
  get state(): ClockState {
    return { latestMs: this.now(), steps: this.#steps };
  }

  now(): number {
    const [wallMs, readAtMs] = [this.#wall.now(), this.#monotonic()];
    const expectedMs = this.#latestMs + Math.round(readAtMs - this.#readAtMs);
    const neededMs = expectedMs - wallMs < SMALLEST_STEP_MS ? 0 : expectedMs - wallMs;
    if (Math.abs(neededMs - this.#aheadMs) >= SMALLEST_STEP_MS)
      this.#step(Math.max(this.#latestMs + 1, Math.min(expectedMs, wallMs + neededMs)), neededMs);
    if (wallMs + this.#aheadMs >= this.#latestMs) [this.#latestMs, this.#readAtMs] = [wallMs + this.#aheadMs, readAtMs];
    return this.#latestMs;
  }

  after(delayMs: number, callback: () => void): Release {
    return this.#wall.after(delayMs, callback);
  }

  wallTime(atMs: number): number {
    return atMs - (this.#steps.findLast(([fromMs]) => fromMs <= atMs)?.[1] ?? 0);
  }

  get #aheadMs(): number {
    return this.#steps.at(-1)?.[1] ?? 0;
  }

  #step(fromMs: number, aheadMs: number): void {
    this.#steps = [...this.#steps, [fromMs, aheadMs] as const].slice(-STEPS_KEPT);
  }
}

let shown: NodeClock | undefined;

/** A process has one node, and its times are formatted in many places that know nothing else of it. */
export function showTimesBy(clock: NodeClock): void {
  shown = clock;
}

export function wallTime(atMs: number): number {
  return shown?.wallTime(atMs) ?? atMs;
}
