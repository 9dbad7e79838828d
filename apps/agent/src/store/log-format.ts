import { createHash } from "node:crypto";
import { Damage } from "./damage.ts";
import { LONE_ENTRY_BYTES, lmdbWithLoneEntry } from "./lmdb-pages.ts";

// The file begins as an LMDB database whose one entry is the format's number, so that every release can read that. Then
// comes a page with the seal, which says how far the log is known to reach, then the log, and then zeros to grow into.
// The log has a line for each change: checksum, `+` or at a write's end `.`, the name as JSON, a tab, the value as JSON.

/** Raise it when an older agent could misread what this one writes, and convert older stores when opening them. */
export const STORE_FORMAT = 2;
export const FORMAT_KEY = "format";
export const SEAL_AT: number = LONE_ENTRY_BYTES;
export const LOG_AT: number = SEAL_AT + 4096;
export const CHECKSUM_LENGTH = 8;

const END_DIGITS = 16;
export const SEAL_BYTES: number = CHECKSUM_LENGTH + END_DIGITS;
const NAME_AT = CHECKSUM_LENGTH + 1;
const LONGEST_NAME_SHOWN = 200;

export interface Line {
  readonly name: string;
  readonly isRemoval: boolean;
  readonly endsWrite: boolean;
}

export function checksum(...parts: readonly (string | Buffer)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part);
  return hash.digest("hex").slice(0, CHECKSUM_LENGTH);
}

export function encodeFormat(): Buffer {
  return lmdbWithLoneEntry(FORMAT_KEY, `${STORE_FORMAT}`);
}

/** Less than a sector, so a disk writes it whole or not at all. */
export function encodeSeal(end: number): Buffer {
  const digits = `${end}`.padStart(END_DIGITS, "0");
  return Buffer.from(checksum(digits) + digits);
}

export function decodeSeal(bytes: Buffer): number | undefined {
  const end = Number(bytes.toString("latin1", CHECKSUM_LENGTH));
  return encodeSeal(end).equals(bytes) ? end : undefined;
}

/** An empty `json` removes the record. */
export function encodeLine(name: string, json: string, endsWrite: boolean): Buffer {
  const line = Buffer.from(`${" ".repeat(CHECKSUM_LENGTH)}${endsWrite ? "." : "+"}${JSON.stringify(name)}\t${json}\n`);
  line.write(checksum(line.subarray(CHECKSUM_LENGTH)));
  return line;
}

export function isIntact(line: Buffer): boolean {
  return line.toString("latin1", 0, CHECKSUM_LENGTH) === checksum(line.subarray(CHECKSUM_LENGTH));
}

export function decodeLine(line: Buffer): Line {
  const tab = line.indexOf("\t");
  return {
    name: JSON.parse(line.toString("utf8", NAME_AT, tab)),
    isRemoval: line.length === tab + 2,
    endsWrite: line.toString("latin1", CHECKSUM_LENGTH, NAME_AT) === ".",
  };
}

export function decodeValue(line: Buffer): unknown {
  return JSON.parse(line.toString("utf8", line.indexOf("\t")));
}

export function brokenLine(line: Buffer, at: number): Damage {
  const [name] = /^"[ -~]*"(?=\t)/.exec(line.toString("latin1", NAME_AT, LONGEST_NAME_SHOWN)) ?? [];
  return new Damage(`the record ${name ? `${name} ` : ""}at byte ${at} fails its checksum`);
}
