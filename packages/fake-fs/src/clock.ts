import type { Clock } from "@cgwarden/core";

export interface VirtualClock extends Clock {
  /** The number of timers that have yet to fire. */
  readonly pending: number;
  /** Moves time on, firing timers in order and letting promises settle after each. */
  advance(durationMs: number): Promise<void>;
  /** Fires timers until `work` settles. Rejects if it is stuck, or still unsettled after `limitMs` (a day). */
  run<T>(work: Promise<T>, limitMs?: number): Promise<T>;
}

export interface VirtualClockOptions {
  /** Milliseconds since the Unix epoch. Default: the start of 2025. */
  readonly start?: number;
  /** Jumps to the next timer whenever the event loop is idle. It does not wait for real I/O. Default: false. */
  readonly auto?: boolean;
}

interface Timer {
  readonly due: number;
  readonly callback: () => void;
}

const DAY_MS = 86_400_000;
/** How long `run` waits in real time, with no timer left, for real I/O that `work` may depend on. */
const STUCK_AFTER_MS = 5000;

const settle = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

export function createVirtualClock(options: VirtualClockOptions = {}): VirtualClock {
  let now = options.start ?? Date.UTC(2025, 0, 1);
  let ticking = false;
  const timers: Timer[] = [];

  function fireNext(until: number): boolean {
    const [timer] = timers;
    if (!timer || timer.due > until) return false;
    timers.shift();
    now = Math.max(now, timer.due);
    timer.callback();
    return true;
  }

  function tickWhenIdle(): void {
    if (ticking || timers.length === 0) return;
    ticking = true;
    setImmediate(() => {
      ticking = false;
      if (fireNext(Number.MAX_VALUE)) tickWhenIdle();
    });
  }

  return {
    now: () => now,
    get pending() {
      return timers.length;
    },
    after(delayMs, callback) {
      const timer = { due: now + Math.max(0, delayMs), callback };
      timers.splice(timers.findLastIndex((other) => other.due <= timer.due) + 1, 0, timer);
      if (options.auto) tickWhenIdle();
      return () => {
        const index = timers.indexOf(timer);
        if (index >= 0) timers.splice(index, 1);
      };
    },
    async advance(durationMs) {
      const until = now + durationMs;
      do await settle();
      while (fireNext(until));
      now = Math.max(now, until);
    },
    async run(work, limitMs = DAY_MS) {
      const until = now + limitMs;
      let settled = false;
      const finish = (): void => {
        settled = true;
      };
      work.then(finish, finish);
      let idleMs = 0;
      for (await settle(); !settled; await settle()) {
        if (fireNext(until)) idleMs = 0;
        else if (timers.length > 0) throw new Error(`Still unsettled after ${limitMs} ms of virtual time`);
        else if (idleMs++ < STUCK_AFTER_MS) await new Promise((resolve) => setTimeout(resolve, 1));
        else throw new Error("Stuck: the promise is unsettled and no timer is pending");
      }
      return work;
    },
  };
}
