import type { Limit } from "@cgwarden/core";

/** The number after `key` in a file of "key value" lines. */
export function fieldOf(text: string | undefined, key: string): number | undefined {
  if (text === undefined) return undefined;
  for (let at = text.indexOf(key); at >= 0; at = text.indexOf(key, at + 1)) {
    const after = at + key.length;
    if (text[after] === " " && (at === 0 || text[at - 1] === "\n")) return decimalAt(text, after + 1);
  }
  return undefined;
}

const ZERO = "0".charCodeAt(0);

/** The digits at `start`, read in place: a group's stats are some forty numbers, and `Number` needs a slice for each. */
export function decimalAt(text: string, start: number): number {
  let value = 0;
  for (let at = start; at < text.length; at++) {
    const digit = text.charCodeAt(at) - ZERO;
    if (digit < 0 || digit > 9) break;
    value = value * 10 + digit;
  }
  return value;
}

export function numberOf(text: string | undefined): number | undefined {
  return text === undefined ? undefined : decimalAt(text, 0);
}

/** Both versions spell "no limit" in several ways: `max`, `-1`, or a number near 2^63. */
export function parseLimit(text: string): Limit {
  const value = Number(text);
  return value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : "max";
}

export function parseDisk(id: string): { major: number; minor: number } {
  const colon = id.indexOf(":");
  return { major: Number(id.slice(0, colon)), minor: Number(id.slice(colon + 1)) };
}
