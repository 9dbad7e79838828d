import { setImmediate as nextTurn } from "node:timers/promises";
import { Filter } from "./evaluate.ts";

const TURN_MS = 5;

/** The first `most` items whose records the filter accepts. Other work goes on meanwhile. */
export async function sift<T>(
  items: readonly T[],
  text: string,
  { recordOf, most, signal }: { recordOf: (item: T) => object; most: number; signal: AbortSignal },
): Promise<T[]> {
  const filter = new Filter(text);
  const accepted: T[] = [];
  let turnEndsAtMs = performance.now() + TURN_MS;
  for (const item of items) {
    if (accepted.length >= most || signal.aborted) break;
    if (filter.accepts(recordOf(item))) accepted.push(item);
    if (performance.now() < turnEndsAtMs) continue;
    await nextTurn();
    turnEndsAtMs = performance.now() + TURN_MS;
  }
  return accepted;
}
