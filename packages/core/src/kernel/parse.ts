import type { Limit } from "../limits.ts";

/** The number after `key` in a file of "key value" lines. */
export function fieldOf(text: string | undefined, key: string): number | undefined {
  if (text === undefined) return undefined;
  const label = `${key} `;
  const line = text.startsWith(label) ? 0 : text.indexOf(`\n${label}`) + 1 || undefined;
  if (line === undefined) return undefined;
  const end = text.indexOf("\n", line);
  return Number(text.slice(line + label.length, end < 0 ? undefined : end));
}

export function numberOf(text: string | undefined): number | undefined {
  return text === undefined ? undefined : Number(text);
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
