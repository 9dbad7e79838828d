import { Decoder, Encoder } from "@msgpack/msgpack";
import { asError, ProtocolError } from "./errors.ts";
import { decodeTime, encodeTime, isTime } from "./go-time.ts";

/** The library refuses the key `__proto__`, which a job's `meta` may have. No UTF-8 decodes to this stand-in. */
const PROTO_STAND_IN = "\ud800";

const encoder = new Encoder({ useBigInt64: true, ignoreUndefined: true });
const decoder = new Decoder({
  // Go sends byte slices and times as msgpack strings, whether or not they are UTF-8.
  rawStrings: true,
  keyDecoder: {
    canBeCached: () => true,
    decode(bytes, offset, length) {
      const key = view(bytes).toString("utf8", offset, offset + length);
      return key === "__proto__" ? PROTO_STAND_IN : key;
    },
  },
});

export function encodeValue(value: unknown): Uint8Array {
  return encoder.encode(toGo(value));
}

/** Strings under one of `byteKeys` stay bytes. */
export function decodeValue(bytes: Uint8Array, byteKeys: readonly string[] = []): unknown {
  try {
    return fromGo(decoder.decode(bytes), byteKeys, false);
  } catch (cause) {
    throw new ProtocolError(`a message is not valid msgpack: ${asError(cause).message}`, { cause });
  }
}

function toGo(value: unknown): unknown {
  // The library would write these as floats, which Go refuses for an integer field.
  if (typeof value === "number") return isWideInteger(value) ? BigInt(value) : value;
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
  if (value instanceof Date) return encodeTime(value);
  if (Array.isArray(value)) return value.map(toGo);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, toGo(member)]));
}

function isWideInteger(value: number): boolean {
  return Number.isInteger(value) && Math.abs(value) >= 2 ** 31 && Math.abs(value) < 2 ** 63;
}

function fromGo(value: unknown, byteKeys: readonly string[], keepBytes: boolean): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Uint8Array) {
    const bytes = view(value);
    if (keepBytes) return bytes;
    return isTime(bytes) ? decodeTime(bytes) : bytes.toString();
  }
  if (Array.isArray(value)) return value.map((item) => fromGo(item, byteKeys, false));
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [
      key === PROTO_STAND_IN ? "__proto__" : key,
      fromGo(member, byteKeys, byteKeys.includes(key)),
    ]),
  );
}

function view(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
