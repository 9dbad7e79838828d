import { timingSafeEqual } from "node:crypto";
import { blake2b } from "@noble/hashes/blake2.js";

/** Servers give the successor's node a BLAKE2b of the allocation's id, keyed with our secret. Node's own takes no key. */
export function isMigrateToken(token: string, allocationId: string, secretId: string): boolean {
  const expected = blake2b(Buffer.from(allocationId), { key: Buffer.from(secretId) });
  const given = Buffer.from(token, "base64url");
  return given.length === expected.length && timingSafeEqual(given, expected);
}
