import { ProtocolError } from "./errors.ts";

export const MAX_DEPTH = 100;

/** For each msgpack type byte from 0xc4: the size of its length field, its fixed bytes, and values per unit of length. */
// biome-ignore format: a row per family
const SHAPES: readonly (readonly [lengthBytes: number, fixedBytes: number, valuesEach: number])[] = [
  [1, 0, 0], [2, 0, 0], [4, 0, 0],                        // bin
  [1, 1, 0], [2, 1, 0], [4, 1, 0],                        // ext
  [0, 4, 0], [0, 8, 0],                                   // float
  [0, 1, 0], [0, 2, 0], [0, 4, 0], [0, 8, 0],             // uint
  [0, 1, 0], [0, 2, 0], [0, 4, 0], [0, 8, 0],             // int
  [0, 2, 0], [0, 3, 0], [0, 5, 0], [0, 9, 0], [0, 17, 0], // fixext
  [1, 0, 0], [2, 0, 0], [4, 0, 0],                        // str
  [2, 0, 1], [4, 0, 1],                                   // array
  [2, 0, 2], [4, 0, 2],                                   // map
];

/**
 * Finds where one msgpack value ends, as its bytes arrive. Nomad's messages have no length prefix, and a decoder
 * allocates what a header claims; this way the limits are checked before anything is decoded.
 */
export class BoundaryFinder {
  readonly #maxBytes: number;
  /** The values still to come in each open container. */
  readonly #open = [1];
  #at = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** The value's size once `bytes`, which start with it, hold all of it. */
  find(bytes: Buffer): number | undefined {
    while (this.#open.length > 0 && this.#at < bytes.length) {
      const head = readHead(bytes, this.#at);
      if (head === undefined) return undefined;
      this.#at += head.size;
      this.#open.push((this.#open.pop() ?? 0) - 1, head.values);
      if (this.#at + head.values > this.#maxBytes) {
        throw new ProtocolError(`a message is over the limit of ${this.#maxBytes} bytes`);
      }
      if (this.#open.length > MAX_DEPTH) throw new ProtocolError(`a message is nested over ${MAX_DEPTH} deep`);
      while (this.#open.at(-1) === 0) this.#open.pop();
    }
    return this.#open.length === 0 && this.#at <= bytes.length ? this.#at : undefined;
  }
}

/** A value's own bytes, and how many values it contains. */
function readHead(bytes: Buffer, at: number): { size: number; values: number } | undefined {
  const type = bytes.readUInt8(at);
  if (type >= 0x80 && type < 0x90) return { size: 1, values: 2 * (type & 0x0f) };
  if (type >= 0x90 && type < 0xa0) return { size: 1, values: type & 0x0f };
  if (type >= 0xa0 && type < 0xc0) return { size: 1 + (type & 0x1f), values: 0 };
  const [lengthBytes, fixedBytes, valuesEach] = SHAPES[type - 0xc4] ?? [0, 0, 0];
  if (at + lengthBytes >= bytes.length) return undefined;
  const length = lengthBytes === 0 ? 0 : bytes.readUIntBE(at + 1, lengthBytes);
  return { size: 1 + lengthBytes + fixedBytes + (valuesEach === 0 ? length : 0), values: length * valuesEach };
}
