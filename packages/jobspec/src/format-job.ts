import type { ParsedJob } from "./job.ts";
import { LargeInteger } from "./large-integer.ts";

/** The JSON that `nomad job run -output` prints: `{"Job": ...}`, with large integers exact. */
export function formatJob(job: ParsedJob): string {
  // JSON.stringify cannot write raw digits, so they pass through it as text with a mark that no job can guess.
  const mark = `integer${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}:`;
  function marked(this: Record<string, unknown>, key: string, value: unknown): unknown {
    return this[key] instanceof LargeInteger ? `${mark}${value}` : value;
  }
  return JSON.stringify({ Job: job }, marked, 4).replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}
