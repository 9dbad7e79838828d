import type { Clock, Release } from "@cgwarden/core";
import { collectGarbage } from "../../../util/memory/hand-back.ts";

export const SLOT_MS = 250;
/** After a restore, a thousand connections at once would take memory that the process then keeps. */
const BETWEEN_FIRSTS_MS = 2;
/** Closed sockets outlive the young generation, and hold memory outside the heap until a full collection. */
const CALLS_PER_COLLECTION = 1000;

interface Slot {
  readonly calls: Set<() => void>;
  readonly cancel: Release;
}

const timetables = new WeakMap<Clock, Timetable>();

/** When the checks of a node make their attempts. Those that are due in the same slot share a timer and a wake-up. */
export class Timetable {
  readonly #clock: Clock;
  readonly #slots = new Map<number, Slot>();
  #lastFirstAtMs = 0;
  #callsSinceCollection = 0;

  /** The clock stands for its node. */
  static of(clock: Clock): Timetable {
    const timetable = timetables.get(clock) ?? new Timetable(clock);
    timetables.set(clock, timetable);
    return timetable;
  }

  private constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** For a first attempt. */
  soon(call: () => void): Release {
    const nowMs = this.#clock.now();
    this.#lastFirstAtMs = Math.max(nowMs, this.#lastFirstAtMs + BETWEEN_FIRSTS_MS);
    return this.#clock.after(this.#lastFirstAtMs - nowMs, call);
  }

  /** Returns the slot, for `remove`. */
  add(atMs: number, call: () => void): number {
    const number = Math.ceil(atMs / SLOT_MS);
    const slot = this.#slots.get(number) ?? this.#open(number);
    slot.calls.add(call);
    return number;
  }

  remove(number: number, call: () => void): void {
    const slot = this.#slots.get(number);
    if (!slot?.calls.delete(call) || slot.calls.size > 0) return;
    slot.cancel();
    this.#slots.delete(number);
  }

  #open(number: number): Slot {
    const calls = new Set<() => void>();
    const cancel = this.#clock.after(number * SLOT_MS - this.#clock.now(), () => {
      this.#slots.delete(number);
      this.#callsSinceCollection += calls.size;
      if (this.#callsSinceCollection >= CALLS_PER_COLLECTION) {
        this.#callsSinceCollection = 0;
        collectGarbage();
      }
      for (const call of calls) call();
    });
    const slot = { calls, cancel };
    this.#slots.set(number, slot);
    return slot;
  }
}
