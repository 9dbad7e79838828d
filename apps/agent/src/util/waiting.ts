import { type Clock, sleep } from "@cgwarden/core";

/** Resolves once `work` settles, `limitMs` has passed or `signal` aborts. It leaves no timer behind. */
export async function waitUpTo(
  clock: Clock,
  limitMs: number,
  work: Promise<unknown>,
  signal?: AbortSignal,
): Promise<void> {
  const over = new AbortController();
  const end = (): void => over.abort();
  if (signal?.aborted) return;
  signal?.addEventListener("abort", end);
  work.then(end, end);
  await sleep(clock, limitMs, over.signal);
  signal?.removeEventListener("abort", end);
}

/** Runs at most `width` steps at once, in the order of asking. */
export function createQueue(width: number): <T>(step: () => Promise<T>) => Promise<T> {
  const waiting: (() => void)[] = [];
  let free = width;
  return async (step) => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await step();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}

/** Runs steps in order, at once while fewer than `perTurn` have run in this turn of the event loop. */
export function createPacer(perTurn: number): (step: () => void) => void {
  const backlog: (() => void)[] = [];
  let left = perTurn;
  function pace(step: () => void): void {
    if (left === perTurn) setImmediate(nextTurn);
    if (left === 0) backlog.push(step);
    else {
      left--;
      step();
    }
  }
  function nextTurn(): void {
    left = perTurn;
    for (const step of backlog.splice(0, perTurn)) pace(step);
  }
  return pace;
}

/** Stops waiting for `work`, which goes on, once `signal` aborts. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}
