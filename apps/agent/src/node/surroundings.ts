import { type Clock, systemClock } from "@cgwarden/core";
import { readStatus } from "../keeper/host/processes.ts";
import type { Store } from "../ports/store.ts";
import { readBootId } from "../util/boot-id.ts";
import { type ClockState, SteadyClock } from "../util/steady-clock.ts";

export interface Surroundings {
  /** The host's, which anyone may set. */
  readonly clock: Clock;
  /** Milliseconds from any start, which nobody can set. */
  monotonic(): number;
  readonly bootId: string;
  /** When a live process started, in any unit. */
  birthOf(pid: number): number | undefined;
  readonly random: () => number;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly isRoot: boolean;
}

export function ofThisProcess(): Surroundings {
  return {
    clock: systemClock,
    monotonic: () => performance.now(),
    bootId: readBootId(),
    birthOf: (pid) => readStatus(pid)?.startTicks,
    random: Math.random,
    env: process.env,
    isRoot: process.getuid?.() === 0,
  };
}

/** Each write carries the clock's state, so that no stored time is ever in the next agent's future. */
export function keepTime(store: Store, { clock: wall, monotonic }: Surroundings): { clock: SteadyClock; store: Store } {
  const clock = new SteadyClock(wall, monotonic, store.get("meta", "clock") as ClockState | undefined);
  return {
    clock,
    store: {
      get: (table, key) => store.get(table, key),
      values: (table) => store.values(table),
      write: (changes) => store.write([...changes, { table: "meta", key: "clock", value: clock.state }]),
      close: () => store.close(),
    },
  };
}
