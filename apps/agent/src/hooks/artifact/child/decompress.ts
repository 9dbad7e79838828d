import { closeSync, createReadStream, openSync, writeFileSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { Decompress } from "fzstd";
import unbzip2 from "unbzip2-stream";
import xz from "xz-decompress";
import type { Allowance } from "./allowance.ts";

/** Four bytes of zstd can stand for 128 KiB, and the library gives all that it can at once. */
const ZSTD_STEP_BYTES = 512;

/** The plain bytes of `file`, which is packed in the way that `kind` ends with. It spends nothing of `size`. */
export function decompressed(file: string, kind: string, size: Allowance): AsyncIterable<Uint8Array> {
  const packed = createReadStream(file);
  if (kind.endsWith("gz")) return pipeline(packed, createGunzip(), () => {});
  if (kind.endsWith("xz")) return new xz.XzReadableStream(Readable.toWeb(packed) as ReadableStream<Uint8Array>);
  if (kind.endsWith("zst")) return fromZstd(packed);
  return kind.endsWith("bz2") ? fromBzip2(packed, `${file}.plain`, size) : packed;
}

async function* fromZstd(packed: AsyncIterable<Buffer>): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const decoder = new Decompress((chunk) => ready.push(chunk));
  for await (const chunk of packed) {
    for (let at = 0; at < chunk.length; at += ZSTD_STEP_BYTES) {
      decoder.push(chunk.subarray(at, at + ZSTD_STEP_BYTES));
      if (ready.length > 0) yield* ready.splice(0);
    }
  }
  decoder.push(new Uint8Array(), true);
  yield* ready;
}

/** The library cannot be paused, and a few bytes can stand for gigabytes. So they go to a file, not to memory. */
async function* fromBzip2(packed: AsyncIterable<Buffer>, spool: string, size: Allowance): AsyncGenerator<Uint8Array> {
  const file = openSync(spool, "w");
  let written = 0;
  const decoder = unbzip2()
    .on("data", (chunk: Buffer) => {
      written += chunk.length;
      size.require(written);
      writeFileSync(file, chunk);
    })
    .on("error", (error: Error) => {
      throw error;
    });
  for await (const chunk of packed) decoder.write(chunk);
  decoder.end();
  closeSync(file);
  yield* createReadStream(spool);
}
