import { closeSync, openSync, readSync } from "node:fs";
import { diagnose, errorAt, HclError, type Source } from "./diagnostics.ts";
import { LIMITS } from "./limits.ts";

/** Decodes a file as editors save it: UTF-8 or UTF-16, with or without a byte order mark, with any line ends. */
export function decodeSource(content: string | Uint8Array, filename: string): Source {
  if (content.length > LIMITS.fileBytes) {
    const message = `The file is larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MiB.`;
    throw new HclError([diagnose(message, { source: { filename, text: "" }, start: 0 })]);
  }
  if (typeof content === "string") return { filename, text: tidy(content) };
  const encoding = encodingOf(content);
  try {
    return { filename, text: tidy(new TextDecoder(encoding, { fatal: true }).decode(content)) };
  } catch {
    const text = tidy(new TextDecoder(encoding).decode(content));
    const place = { source: { filename, text }, start: Math.max(0, text.indexOf("\ufffd")) };
    throw errorAt(place, `The file is not valid ${encoding.toUpperCase()}. Save it as UTF-8.`);
  }
}

/** Reads a file, but stops one byte past the size limit, so that a huge or endless one costs nothing. */
export function readLimited(path: string): Uint8Array {
  const fd = openSync(path, "r");
  try {
    const chunks: Buffer[] = [];
    for (let room = LIMITS.fileBytes + 1; room > 0; ) {
      const chunk = Buffer.allocUnsafe(Math.min(room, 65_536));
      const count = readSync(fd, chunk);
      if (count === 0) break;
      chunks.push(chunk.subarray(0, count));
      room -= count;
    }
    return Buffer.concat(chunks);
  } finally {
    closeSync(fd);
  }
}

function encodingOf([first, second]: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf-16be";
  return "utf-8";
}

function tidy(text: string): string {
  const body = text.replace(/^\ufeff+/, "");
  return body.includes("\n") ? body.replaceAll("\r\n", "\n") : body.replaceAll("\r", "\n");
}
