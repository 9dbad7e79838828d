import { chmodSync, createReadStream, existsSync, mkdirSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import zlib from "node:zlib";
import { entries } from "tar/core";
import yauzl from "yauzl";
import type { ArtifactConfig } from "../../../config/artifact-settings.ts";
import { Allowance } from "./allowance.ts";
import { decompressed } from "./decompress.ts";

export interface Archive {
  readonly file: string;
  readonly kind: string;
  /** Where it goes. */
  readonly folder: string;
  /** For a file that is only compressed, or for the one file of an archive that `isSingle`. */
  readonly plainName: string;
  readonly isSingle: boolean;
}

type Entry = { readonly path: string; readonly mode: number; readonly mtime?: Date | undefined } & (
  | { readonly type: "folder" }
  | { readonly type: "file"; readonly size: number; readonly body: AsyncIterable<Uint8Array> }
  | { readonly type: "symlink" | "hardlink"; readonly target: string }
);

const LONGEST_LINK_BYTES = 4096;
const FILE_TYPE = { mask: 0o170000, symlink: 0o120000, folder: 0o040000 };
/** The systems whose zip archives have Unix's modes. */
const UNIX_ZIPPERS = [3, 19];

export async function unpack(archive: Archive, limits: ArtifactConfig): Promise<void> {
  const size = new Allowance(limits.unpackedMaxBytes, "bytes", "decompression_size_limit");
  const count = new Allowance(limits.unpackedMaxFiles, "files", "decompression_file_count_limit");
  try {
    await write(entriesOf(archive, size), archive, size, count);
  } catch (error) {
    throw new Error(`cannot unpack it as ${archive.kind}: ${(error as Error).message}`);
  }
}

/** Symbolic links are made last, so that nothing is written through one. */
async function write(all: AsyncIterable<Entry>, archive: Archive, size: Allowance, count: Allowance): Promise<void> {
  const last: (() => void)[] = [];
  let files = 0;
  for await (const entry of all) {
    count.spend(1);
    const named = within(archive.folder, entry.path);
    if (entry.type !== "folder") files++;
    if (archive.isSingle && (files > 1 || entry.type !== "file"))
      throw new Error('it holds more than the one file that mode = "file" takes');
    const path = archive.isSingle ? join(archive.folder, archive.plainName) : named;
    mkdirSync(entry.type === "folder" ? path : dirname(path), { recursive: true });
    const describe = (): void => {
      // The owner must be able to read it, to move it on.
      chmodSync(path, (entry.mode & 0o1777) | (entry.type === "folder" ? 0o700 : 0o400));
      if (entry.mtime?.getTime()) utimesSync(path, entry.mtime, entry.mtime);
    };
    if (entry.type === "folder") last.push(describe);
    else if (entry.type === "symlink") last.unshift(() => symlinkSync(entry.target, path));
    else {
      if (entry.type === "file") size.require(entry.size);
      const body = entry.type === "file" ? entry.body : bodyOf(within(archive.folder, entry.target));
      rmSync(path, { force: true });
      await writeFile(path, size.meter(body));
      describe();
    }
  }
  if (files + last.length === 0) throw new Error("it is empty");
  for (const step of last) step();
}

async function* bodyOf(linked: string): AsyncGenerator<Uint8Array> {
  if (!existsSync(linked)) throw new Error("a hard link leads to no file of the archive");
  yield* createReadStream(linked);
}

function within(folder: string, path: string): string {
  if (path.split(/[/\\]/).includes("..")) throw new Error(`its entry ${JSON.stringify(path)} climbs out by ".."`);
  return join(folder, path);
}

async function* entriesOf({ file, kind, plainName }: Archive, size: Allowance): AsyncGenerator<Entry> {
  if (kind === "zip") yield* zipEntries(file);
  else if (kind.startsWith("t")) yield* tarEntries(decompressed(file, kind, size), size);
  else yield { type: "file", path: plainName, mode: 0o644, size: 0, body: decompressed(file, kind, size) };
}

async function* tarEntries(plain: AsyncIterable<Uint8Array>, allowance: Allowance): AsyncGenerator<Entry> {
  // The reader would close its input after the last entry, but a compressor's own checksum comes later.
  const chunks = plain[Symbol.asyncIterator]();
  const bytes = { [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) };
  for await (const entry of entries(bytes, { strict: true, maxDecompressionRatio: Infinity })) {
    const { type, path, mode = 0o644, mtime, size, linkpath: target = "" } = entry;
    const common = { path, mode, mtime };
    if (type === "Directory" || type === "GNUDumpDir") yield { ...common, type: "folder" };
    else if (type === "SymbolicLink") yield { ...common, type: "symlink", target };
    else if (type === "Link") yield { ...common, type: "hardlink", target };
    else if (/^(Old|Contiguous)?File$/.test(type)) yield { ...common, type: "file", size, body: entry.body };
    else throw new Error(`its entry ${JSON.stringify(path)} is a ${type}, which an artifact cannot hold`);
  }
  for await (const { length } of bytes) allowance.spend(length);
}

async function* zipEntries(file: string): AsyncGenerator<Entry> {
  // Left to itself, the library reads a name as CP437 unless a flag says UTF-8, which most zippers leave out.
  const zip = await yauzl.openPromise(file, { decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    const [path, size] = [entry.fileNameRaw.toString(), entry.uncompressedSize];
    const mode = (UNIX_ZIPPERS.includes(entry.versionMadeBy >> 8) && entry.externalFileAttributes >>> 16) || 0o644;
    const type = mode & FILE_TYPE.mask;
    if (path.endsWith("/") || type === FILE_TYPE.folder) yield { type: "folder", path, mode: 0o755 };
    else if (entry.isEncrypted()) throw new Error("it is encrypted");
    else if (type === FILE_TYPE.symlink && size < LONGEST_LINK_BYTES)
      yield { type: "symlink", path, mode, target: await text(await zip.openReadStreamPromise(entry)) };
    else yield { type: "file", path, mode, size, body: checked(await zip.openReadStreamPromise(entry), entry.crc32) };
  }
}

/** The zip library leaves this to its caller. Node has had `crc32` since 20.15. */
async function* checked(body: AsyncIterable<Uint8Array>, expected: number): AsyncGenerator<Uint8Array> {
  let sum = 0;
  for await (const chunk of body) {
    sum = zlib.crc32?.(chunk, sum) ?? expected;
    yield chunk;
  }
  if (sum !== expected) throw new Error("one of its files is damaged");
}
