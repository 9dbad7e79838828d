import type { RE2JS } from "re2js";
import { loadRe2 } from "./libraries.cjs";
import { regexWeight } from "./regex-weight.ts";

const MAX_PATTERN_LENGTH = 1024;
const MAX_WEIGHT = 20_000;

// A loop uses one pattern many times.
let latest: RE2JS | undefined;

/** Go's regular expressions, which never backtrack. Gives the reason if the pattern is not one. */
export function compileRegex(pattern: string): RE2JS | string {
  if (pattern.length > MAX_PATTERN_LENGTH) return `it is longer than the limit of ${MAX_PATTERN_LENGTH} characters`;
  if (latest?.pattern() !== pattern && regexWeight(pattern) > MAX_WEIGHT)
    return `with its repeats written out, it is larger than the limit of ${MAX_WEIGHT} items`;
  const re2 = loadRe2();
  try {
    if (latest?.pattern() !== pattern) latest = re2.RE2JS.compile(pattern);
    return latest;
  } catch (error) {
    if (error instanceof re2.RE2JSException) return error.message;
    throw error;
  }
}

/** Why a pattern is not a regular expression in Go's syntax, if it is not. */
export function regexProblem(pattern: string): string | undefined {
  const regex = compileRegex(pattern);
  return typeof regex === "string" ? regex : undefined;
}

/** Whether a pattern in Go's syntax matches anywhere in the text. A bad pattern matches nothing. */
export function regexMatches(pattern: string, text: string): boolean {
  const regex = compileRegex(pattern);
  return typeof regex !== "string" && regex.matcher(text).find();
}
