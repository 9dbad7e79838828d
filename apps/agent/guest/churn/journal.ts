import { inspect } from "node:util";
import { waitFor } from "@cgwarden/vm/guest";

const startedAt = performance.now();

export const violations = new Set();

export const say = (text) => console.log(`${((performance.now() - startedAt) / 60_000).toFixed(1)} min: ${text}`);

/** Told at once, and once. The run goes on, so that it tells everything. */
export function violate(text) {
  if (!violations.has(text)) say(`VIOLATION ${text}`);
  violations.add(text);
}

export async function attempt(what, action) {
  try {
    return await action();
  } catch (error) {
    violate(`${what}: ${error.message}${error.cause ? ` (${error.cause.message ?? inspect(error.cause)})` : ""}`);
  }
}

/** Outlasts several agents in a row that are killed before they are ready. */
export const until = (what, condition) => waitFor(condition, { what, timeoutMs: 420_000, intervalMs: 1500 });
