import { readSync, writeSync, writevSync } from "node:fs";
import { type FileHandle, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { MIB } from "../model/units.ts";
import { brokenLine, encodeFormat, encodeSeal, isIntact, LOG_AT, SEAL_AT } from "./log-format.ts";
import type { Place } from "./places.ts";

/** Claimed ahead, so that a job that has filled the disk can still be stopped. It also spares a flush the file's size. */
export const HEADROOM_BYTES: number = 2 * MIB;
const ZEROS = Buffer.alloc(64 * 1024);

/** The store's file, or the draft of its successor. */
export class LogFile {
  readonly #handle: FileHandle;
  #end: number;
  #size: number;

  private constructor(handle: FileHandle, end: number) {
    this.#handle = handle;
    this.#end = this.#size = end;
  }

  /** Drops what lies past `end`. */
  static async open(path: string, end: number, hasTornWrite: boolean): Promise<LogFile> {
    const file = new LogFile(await open(path, "r+"), end);
    try {
      if (hasTornWrite) await file.#handle.truncate(end);
      file.#size = (await file.#handle.stat()).size;
      return file;
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  /** Writes `lines` under another name, so that a crash cannot leave half a store. `publish` or `discard` it. */
  static async draft(path: string, lines: Iterable<Buffer>): Promise<LogFile> {
    const file = new LogFile(await open(draftOf(path), "w+", 0o600), LOG_AT);
    try {
      await file.#write([encodeFormat()], 0);
      await file.extend(lines);
      await file.claim(0);
      await file.#handle.datasync();
      return file;
    } catch (error) {
      await file.discard(path);
      throw error;
    }
  }

  get end(): number {
    return this.#end;
  }

  get spareBytes(): number {
    return this.#size - this.#end;
  }

  read({ at, length }: Place): Buffer {
    const line = Buffer.allocUnsafe(length);
    if (readSync(this.#handle.fd, line, 0, length, at) < length || !isIntact(line)) throw brokenLine(line, at);
    return line;
  }

  /** Makes sure of the headroom, and of `bytes` more. */
  async claim(bytes: number): Promise<void> {
    if (this.spareBytes >= bytes + HEADROOM_BYTES) return;
    const pieces = Math.ceil((bytes + 1.5 * HEADROOM_BYTES - this.spareBytes) / ZEROS.length);
    try {
      await this.#write(Array(pieces).fill(ZEROS), this.#size);
    } finally {
      this.#size = (await this.#handle.stat()).size;
    }
  }

  /** Durable once it resolves. The seal follows at once, but reaches the disk only with the next flush. */
  async commit(lines: readonly Buffer[]): Promise<void> {
    const bytes = lines.reduce((sum, line) => sum + line.length, 0);
    // The zero keeps what a failed write left from being read as the next line.
    const [stop, start] = [ZEROS.subarray(0, 1), this.#end];
    try {
      // This only fills pages of the cache, which takes less time than handing the work to a thread.
      await this.#write([...lines, stop], start, writevSync(this.#handle.fd, [...lines, stop], start));
      await this.#handle.datasync();
      this.#seal(start + bytes);
    } catch (error) {
      await this.#write([stop], start).catch(() => {});
      throw error;
    }
    this.#end += bytes;
  }

  /** For a draft. The event loop gets a turn for each MiB. */
  async extend(lines: Iterable<Buffer>): Promise<void> {
    const batch: Buffer[] = [];
    let bytes = 0;
    const flush = async (): Promise<void> => {
      await this.#write(batch.splice(0), this.#end);
      this.#end += bytes;
      this.#size = Math.max(this.#size, this.#end);
      bytes = 0;
    };
    for (const line of lines) {
      batch.push(line);
      bytes += line.length;
      if (bytes >= MIB) await flush();
    }
    await flush();
  }

  /** Puts a draft in the store's place. `flushFolder` makes that durable. */
  async publish(path: string): Promise<void> {
    this.#seal(this.#end);
    await this.#handle.datasync();
    await rename(draftOf(path), path);
  }

  async discard(path: string): Promise<void> {
    await this.close();
    await rm(draftOf(path), { force: true });
  }

  close(): Promise<void> {
    return this.#handle.close();
  }

  #seal(end: number): void {
    const seal = encodeSeal(end);
    writeSync(this.#handle.fd, seal, 0, seal.length, SEAL_AT);
  }

  /** A write that runs out of room is cut short with no error. The next one gives the reason. */
  async #write(buffers: readonly Buffer[], at: number, writtenAlready?: number): Promise<void> {
    if (buffers.length === 0) return;
    const bytesWritten = writtenAlready ?? (await this.#handle.writev(buffers as Buffer[], at)).bytesWritten;
    if (bytesWritten < buffers.reduce((sum, { length }) => sum + length, 0))
      await this.#write([Buffer.concat(buffers).subarray(bytesWritten)], at + bytesWritten);
  }
}

export function draftOf(path: string): string {
  return `${path}.draft`;
}

export async function flushFolder(path: string): Promise<void> {
  const folder = await open(dirname(path), "r");
  await folder.sync().finally(() => folder.close());
}
