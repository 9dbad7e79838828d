import { setTimeout as sleep } from "node:timers/promises";

export interface WaitOptions {
  /** For the error; by default the condition's own source. */
  readonly what?: string;
  readonly timeoutMs?: number;
  readonly intervalMs?: number;
}

type Falsy = false | 0 | "" | null | undefined;

/** Asks until `condition` gives something truthy, and returns that. A throw means "not yet". */
export async function waitFor<T>(
  condition: () => T | Falsy | Promise<T | Falsy>,
  options: WaitOptions | string = {},
): Promise<T> {
  const settings: WaitOptions = typeof options === "string" ? { what: options } : options;
  const { what = `${condition}`, timeoutMs = 60_000, intervalMs = 100 } = settings;
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    let cause: unknown;
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > deadline) throw new Error(`waited ${timeoutMs} ms in vain for ${what}`, { cause });
    await sleep(intervalMs);
  }
}
