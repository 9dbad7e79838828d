import { RE2JS, RE2JSException } from "re2js";

const MAX_PATTERN_LENGTH = 4096;

/** Go's regular expressions, which never backtrack. Gives the reason if the pattern is not one. */
export function compileRegex(pattern: string): RE2JS | string {
  if (pattern.length > MAX_PATTERN_LENGTH) return `it is longer than the limit of ${MAX_PATTERN_LENGTH} characters`;
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    if (error instanceof RE2JSException) return error.message;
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
