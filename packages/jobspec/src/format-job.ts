import type { ParsedJob } from "./job.ts";
import { LargeInteger } from "./large-integer.ts";

const MAX_INDENTED_LENGTH = 200_000;

/** The JSON that `nomad job run -output` prints: `{"Job": ...}`, with large integers exact. */
export function formatJob(job: ParsedJob): string {
  // JSON.stringify cannot write raw digits, so they pass through it as text with a mark that no job can guess.
  const mark = `integer${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}:`;
  function marked(this: Record<string, unknown>, key: string, value: unknown): unknown {
    // The one field that Nomad leaves out when it is empty.
    if (key === "CSIPluginConfig" && value === null) return undefined;
    return this[key] instanceof LargeInteger ? `${mark}${value}` : value;
  }
  // Indenting can make deep data hundreds of times larger.
  const indent = JSON.stringify(job).length > MAX_INDENTED_LENGTH ? 0 : 4;
  return JSON.stringify({ Job: job }, marked, indent).replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}
