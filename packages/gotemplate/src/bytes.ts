import { isUtf8 } from "node:buffer";

// A Go string holds any bytes. One that is not part of valid UTF-8 is kept as a lone surrogate, U+DC80 to U+DCFF.
const STRAY_BASE = 0xdc00;
const STRAY = /[\udc80-\udcff]/u;

/** The byte that a character stands for, if it is a stray one. */
export function strayByte(char: string): number | undefined {
  return STRAY.test(char) ? char.charCodeAt(0) - STRAY_BASE : undefined;
}

/** A string's bytes. Unlike `Buffer.from`, it gives back what `fromBytes` was given, UTF-8 or not. */
export function toBytes(text: string): Buffer {
  if (!STRAY.test(text)) return Buffer.from(text);
  const bytes = Buffer.alloc(Buffer.byteLength(text));
  let end = 0;
  for (const char of text) {
    const stray = strayByte(char);
    end = stray === undefined ? end + bytes.write(char, end) : bytes.writeUInt8(stray, end);
  }
  return bytes.subarray(0, end);
}

/** Any bytes as a string, with none lost. */
export function fromBytes(data: Uint8Array): string {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  if (isUtf8(bytes)) return bytes.toString();
  const chars: string[] = [];
  for (let at = 0; at < bytes.length; ) {
    const first = bytes.readUInt8(at);
    const length = first < 0xc0 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    const isValid = first < 0x80 || (length > 1 && isUtf8(bytes.subarray(at, at + length)));
    chars.push(isValid ? bytes.toString("utf8", at, at + length) : String.fromCharCode(STRAY_BASE + first));
    at += isValid ? length : 1;
  }
  return chars.join("");
}

/** Stray bytes that were put side by side may spell a character again. */
export function rejoin(text: string): string {
  return STRAY.test(text) ? fromBytes(toBytes(text)) : text;
}

/** By bytes, as Go does. JavaScript's order differs only from the surrogates on. */
export function compareText(a: string, b: string): number {
  if (/[\ud800-\uffff]/.test(a) || /[\ud800-\uffff]/.test(b)) return Buffer.compare(toBytes(a), toBytes(b));
  return a < b ? -1 : a > b ? 1 : 0;
}
