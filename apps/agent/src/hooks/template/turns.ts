import { setImmediate } from "node:timers/promises";

const TURN_MS = 20;
let spentMs = 0;
let nextTurn: Promise<void> | undefined;

/** Runs `work` once the agent has had time for other things, so that many slow templates stall nothing else. */
export async function inTurn<T>(work: () => T): Promise<T> {
  while (spentMs > TURN_MS) await nextTurn;
  const startMs = performance.now();
  try {
    return work();
  } finally {
    spentMs += performance.now() - startMs;
    nextTurn ??= setImmediate().then(() => {
      [spentMs, nextTurn] = [0, undefined];
    });
  }
}
