import { type Clock, sleep } from "@cgwarden/core";
import { messageOf } from "../model/errors.ts";

export interface Perseverance {
  readonly clock: Clock;
  readonly signal: AbortSignal;
  isFinal(error: unknown): boolean;
  /** Hears of each new cause of the wait. */
  onProblem(message: string): void;
}

const RETRY_MS = { first: 250, longest: 10_000 } as const;

/** Repeats `step`, ever less often, until it works, fails for good or `signal` aborts. */
export async function persevere<T>(
  step: () => Promise<T>,
  { clock, signal, isFinal, onProblem }: Perseverance,
): Promise<T> {
  let told: string | undefined;
  for (let delayMs: number = RETRY_MS.first; ; delayMs = Math.min(2 * delayMs, RETRY_MS.longest)) {
    signal.throwIfAborted();
    try {
      return await step();
    } catch (error) {
      signal.throwIfAborted();
      if (isFinal(error)) throw error;
      if (messageOf(error) !== told) onProblem(messageOf(error));
      told = messageOf(error);
    }
    await sleep(clock, delayMs, signal);
  }
}
