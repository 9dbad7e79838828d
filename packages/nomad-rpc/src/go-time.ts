// Go's time.Time in binary: version 1 | seconds since the year 1 (8 bytes) | nanoseconds (4) | zone minutes (2)
const SECONDS_BEFORE_1970 = 62_135_596_800n;
const SIZE = 15;
const UTC = -1;

export function encodeTime(date: Date): Buffer {
  const seconds = Math.floor(date.getTime() / 1000);
  const bytes = Buffer.alloc(SIZE, 1);
  bytes.writeBigInt64BE(BigInt(seconds) + SECONDS_BEFORE_1970, 1);
  bytes.writeInt32BE((date.getTime() - seconds * 1000) * 1e6, 9);
  bytes.writeInt16BE(UTC, 13);
  return bytes;
}

/** Nothing on the wire tells a time from a string, but no text starts with these four bytes. */
export function isTime(bytes: Buffer): boolean {
  return bytes.length === SIZE && bytes.readUInt32BE(0) === 0x0100_0000;
}

/** `null` for Go's zero time. */
export function decodeTime(bytes: Buffer): Date | null {
  const seconds = bytes.readBigInt64BE(1);
  if (seconds === 0n) return null;
  return new Date(Number(seconds - SECONDS_BEFORE_1970) * 1000 + Math.floor(bytes.readInt32BE(9) / 1e6));
}
