// The kernel's parsers, with their quirks: lib/kstrtox.c, lib/cmdline.c and lib/bitmap.c.
import type { CpuSet } from "@cgwarden/core";
import { fail } from "./errno.ts";

export const PAGE_BYTES = 4096n;
/** What "no limit" is in a page counter. */
export const UNLIMITED_BYTES = 2n ** 63n - PAGE_BYTES;
export const U64_MAX = 2n ** 64n - 1n;
export const U32_MAX = 2n ** 32n - 1n;

export const least = (a: bigint, b: bigint): bigint => (a < b ? a : b);

/** The digits at the start of `text`, where `0x` means hex and `0` octal, and what follows them. */
function leadingNumber(text: string): [value: bigint | undefined, rest: string] {
  const digits = /^(0x[0-9a-f]+|0[0-7]*|[0-9]+)/i.exec(text)?.[0];
  if (digits === undefined) return [undefined, text];
  return [BigInt(/^0[0-7]/.test(digits) ? `0o${digits}` : digits), text.slice(digits.length)];
}

function parseMagnitude(text: string): bigint {
  const [value, rest] = leadingNumber(text);
  if (value === undefined) fail("EINVAL");
  if (value > U64_MAX) fail("ERANGE");
  return rest === "" || rest === "\n" ? value : fail("EINVAL");
}

export function parseUnsigned(text: string): bigint {
  return parseMagnitude(text.replace(/^\+/, ""));
}

export function parseSigned(text: string, bits: 32 | 64 = 64): bigint {
  const value = text.startsWith("-") ? -parseMagnitude(text.slice(1)) : parseUnsigned(text);
  return BigInt.asIntN(bits, value) === value ? value : fail("ERANGE");
}

/** `sscanf("%llu")`: decimal, and deaf to whatever follows. */
export function scanUnsigned(text: string): bigint | undefined {
  const digits = /^\s*(\d+)/.exec(text)?.[1];
  return digits === undefined ? undefined : BigInt.asUintN(64, BigInt(digits));
}

/** A size with an optional K, M, G, T, P or E, rounded down to a page. No digits at all mean zero. */
export function parseBytes(text: string, unlimited: "max" | "-1"): bigint {
  if (text.trim() === unlimited) return UNLIMITED_BYTES;
  const [value = 0n, suffix] = leadingNumber(text.trim());
  const power = ["", "k", "m", "g", "t", "p", "e"].indexOf(suffix.toLowerCase());
  if (power < 0) fail("EINVAL");
  const bytes = BigInt.asUintN(64, value << BigInt(10 * power));
  return bytes > UNLIMITED_BYTES ? UNLIMITED_BYTES : bytes - (bytes % PAGE_BYTES);
}

/** A list of ids below `size`, with the forms `N` (the last id), `all` and `0-7:2/4` (two of every four). */
export function parseIdList(text: string, size: number, knowsWords = true): CpuSet {
  const ids = new Set<number>();
  const number = (digits: string): number => {
    const value = digits === "N" ? size - 1 : Number(digits);
    return value > Number(U32_MAX) ? fail("EOVERFLOW") : value;
  };
  for (const region of text.trim().split(/[\s,]+/)) {
    if (region === "") continue;
    const match = /^(\d+|N)(?:-(\d+|N)(?::(\d+|N)\/(\d+|N))?)?$/.exec(region.replace(/^all/i, "0-N"));
    if (!match?.[1] || (!knowsWords && /[a-z]/i.test(region))) fail("EINVAL");
    const first = number(match[1]);
    const last = number(match[2] ?? match[1]);
    const used = number(match[3] ?? "1");
    const stride = number(match[4] ?? "1");
    if (first > last || stride === 0 || used > stride) fail("EINVAL");
    if (last >= size) fail("ERANGE");
    for (let id = first; id <= last; id++) if ((id - first) % stride < used) ids.add(id);
  }
  return [...ids].sort((a, b) => a - b);
}
