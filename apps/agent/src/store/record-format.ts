import { createHash } from "node:crypto";

/** Raise it when an older agent could misread what this one writes, and convert older stores when opening them. */
export const STORE_FORMAT = 1;

/** Its value is the bare number, in every format there will ever be. */
export const FORMAT_KEY = "format";

const CHECKSUM_LENGTH = 8;

/** LMDB has no checksums, so it would hand back a flipped bit as data. */
function checksum(key: string, json: string): string {
  return createHash("sha256").update(key).update(json).digest("hex").slice(0, CHECKSUM_LENGTH);
}

export function encodeRecord(key: string, value: unknown): string {
  const json = JSON.stringify(value);
  return checksum(key, json) + json;
}

export function isIntact(key: string, text: string): boolean {
  return text.slice(0, CHECKSUM_LENGTH) === checksum(key, text.slice(CHECKSUM_LENGTH));
}

export function decodeRecord(text: string): unknown {
  return JSON.parse(text.slice(CHECKSUM_LENGTH));
}
