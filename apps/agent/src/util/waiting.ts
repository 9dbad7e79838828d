import type { Clock, Release } from "@cgwarden/core";

const abortListeners = new WeakMap<AbortSignal, Set<() => void>>();

/** A signal looks through all its listeners to add or remove one, and thousands of tasks may wait on the same. */
function onAbort(signal: AbortSignal, listener: () => void): Release {
  const listeners = abortListeners.get(signal) ?? new Set();
  if (listeners.size === 0) signal.addEventListener("abort", tellListeners);
  abortListeners.set(signal, listeners.add(listener));
  return () => {
    if (listeners.delete(listener) && listeners.size === 0) signal.removeEventListener("abort", tellListeners);
  };
}

function tellListeners(this: AbortSignal): void {
  for (const listener of abortListeners.get(this) ?? []) listener();
}

/** Resolves once `work` settles, `limitMs` has passed or `signal` aborts. It leaves no timer behind. */
export async function waitUpTo(
  clock: Clock,
  limitMs: number,
  work: Promise<unknown>,
  signal?: AbortSignal,
): Promise<void> {
  if (signal?.aborted) return;
  await new Promise<void>((resolve) => {
    const end = (): void => {
      cancelTimer();
      stopListening?.();
      resolve();
    };
    const cancelTimer = clock.after(limitMs, end);
    const stopListening = signal && onAbort(signal, end);
    work.then(end, end);
  });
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
    work.then(resolve, reject).finally(signal && onAbort(signal, abort));
  });
}
