import { parseDuration } from "@cgwarden/hcl/internal";
import { UserError } from "../../model/errors.ts";

/** The nanoseconds in a flag's value. */
export function readDuration(flag: string, text: string): number {
  const nanoseconds = parseDuration(text) ?? -1;
  if (nanoseconds < 0)
    throw new UserError(`${flag} takes a duration such as 90s or 1h30m, not ${JSON.stringify(text)}.`);
  return nanoseconds;
}
