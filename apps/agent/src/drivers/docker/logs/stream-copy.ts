import { writeSync } from "node:fs";
import { RotatingFile } from "../../../keeper/host/logs/rotating-file.ts";
import type { LogFiles } from "../../../ports/task-host.ts";
import type { StreamName } from "../engine/frames.ts";
import { compareStamps, type LogEntry } from "./entries.ts";

/** How far one stream has been copied. */
export interface StreamCursor {
  /** Of the last entry, which was the `count`th with that stamp. */
  readonly stamp: string;
  readonly count: number;
  /** That entry was a full piece, so its line goes on. */
  readonly isMidLine: boolean;
  /** Where in the log files that entry ends. */
  readonly total: number;
  /** A write of up to this many bytes after `total` may have been under way. */
  readonly inDoubt: number;
}

/** Docker splits longer lines. */
const PIECE_BYTES = 16_384;
const NEWLINE = Buffer.from("\n");

/** One stream's way from the engine's log into the task's files, on which no byte is written twice. */
export class StreamCopy {
  readonly #file: RotatingFile;
  #stamp = "";
  #count = 0;
  #isMidLine = false;
  #total = 0;
  /** The bytes that an agent wrote before it was killed, and that its cursor does not cover. */
  #ahead = 0;
  /** While the engine repeats entries: how many with the cursor's stamp are still to come. */
  #repeats: number | undefined;
  #queued: Buffer[] = [];

  constructor(files: LogFiles, stream: StreamName, saved: StreamCursor | undefined) {
    this.#file = new RotatingFile(files, stream);
    try {
      this.#total = this.#file.total();
      // A silent stream then costs no descriptor.
      this.#file.close();
    } catch {
      // The first output meets the same failure, and reports it.
    }
    if (!saved) return;
    [this.#stamp, this.#count, this.#isMidLine] = [saved.stamp, saved.count, saved.isMidLine];
    this.#ahead = Math.max(0, Math.min(saved.inDoubt, this.#total - saved.total));
  }

  get cursor(): StreamCursor {
    const [stamp, count, isMidLine, inDoubt] = [this.#stamp, this.#count, this.#isMidLine, this.#ahead];
    return { stamp, count, isMidLine, inDoubt, total: this.#total - inDoubt };
  }

  /** The engine is about to send its log from before the cursor. */
  rewind(): void {
    this.#repeats = this.#count;
  }

  take({ stamp, bytes }: LogEntry): void {
    if (this.#repeats !== undefined) {
      const order = stamp === this.#stamp ? 0 : compareStamps(stamp, this.#stamp);
      if (order < 0 || (order === 0 && this.#repeats-- > 0)) return;
      this.#repeats = undefined;
    }
    const isOpen = bytes.at(-1) !== NEWLINE[0];
    const continues = this.#isMidLine && stamp === this.#stamp;
    this.#isMidLine = isOpen && bytes.length >= PIECE_BYTES;
    this.#count = stamp === this.#stamp ? this.#count + 1 : 1;
    this.#stamp = stamp;
    this.#queued.push(bytes);
    // Before Docker 23, the `local` driver drops the newline of a line that it has split.
    if (continues && isOpen && !this.#isMidLine) this.#queued.push(NEWLINE);
  }

  /** All that `take` has let through since the last call. */
  collect(): Buffer {
    return Buffer.concat(this.#queued.splice(0));
  }

  /** What it cannot write is lost. */
  write(bytes: Buffer): void {
    let done = Math.min(this.#ahead, bytes.length);
    this.#ahead -= done;
    while (done < bytes.length) {
      const room = this.#file.room();
      const written = writeSync(room.descriptor, bytes, done, Math.min(bytes.length - done, room.bytes), room.offset);
      this.#file.wrote(written);
      this.#total += written;
      done += written;
    }
  }

  close(): void {
    this.#file.close();
  }
}
