import { closeSync, readlinkSync, writeSync } from "node:fs";
import { constants } from "node:os";
import { errnoName, trySyscall, watchDescriptor } from "@cgwarden/linux";
import type { LogFiles } from "../task-host.ts";
import { peekPipe } from "./pipes.ts";
import { type Room, RotatingFile } from "./rotating-file.ts";

const F_SETPIPE_SZ = 1031;
const SPLICE_F_NONBLOCK = 2;
const SMALL_PIPE_BYTES = 2 ** 16;
/** The most that Linux gives any user by default. */
const LARGE_PIPE_BYTES = 2 ** 20;
/** A disk that stays nearly full must not flood the task's events. */
const NOTICE_INTERVAL_MS = 60_000;
const EMPTY = -constants.errno.EAGAIN;
const CANNOT_SPLICE = -constants.errno.EINVAL;

const scratch = Buffer.allocUnsafeSlow(SMALL_PIPE_BYTES);
const offset = new BigInt64Array(1);
const offsetBytes = new Uint8Array(offset.buffer);

/**
 * Moves one stream of a task from its pipe to its log files. `splice` takes from the pipe only what has reached the
 * file, so being killed at any moment loses no byte. Each turn of the event loop moves one pipeful at most, so a loud
 * task starves nobody.
 */
export class LogPump {
  readonly #pipe: number;
  readonly #stream: string;
  readonly #directory: string;
  readonly #file: RotatingFile;
  readonly #notify: (message: string) => void;
  #stopWatching: (() => void) | undefined;
  #isPipeLarge = false;
  #droppedBytes = 0;
  #lastNoticeMs = Number.NEGATIVE_INFINITY;

  /** Takes over `pipe`, a reading end. */
  constructor(pipe: number, files: LogFiles, stream: string, notify: (message: string) => void) {
    this.#pipe = pipe;
    this.#stream = stream;
    this.#directory = files.directory;
    this.#file = new RotatingFile(files, stream);
    this.#notify = notify;
    this.#stopWatching = watchDescriptor(pipe, () => this.#moveOnce());
  }

  /** False once the last writer has gone and all is moved. */
  get isOpen(): boolean {
    return this.#stopWatching !== undefined;
  }

  /** The pipe as `/proc/<pid>/fd` names it. */
  get pipeName(): string {
    return readlinkSync(`/proc/self/fd/${this.#pipe}`);
  }

  /** Makes the first file, which readers expect even of a silent task. A silent task then costs no descriptor. */
  createFile(): void {
    try {
      this.#file.room();
      this.#file.close();
    } catch {
      // The first output meets the same failure, and reports it.
    }
  }

  /** Moves what is in the pipe now. It stops after a pipeful, should something still be writing. */
  drain(): void {
    for (let total = 0; this.isOpen && total <= LARGE_PIPE_BYTES; ) {
      const bytes = this.#moveOnce();
      if (bytes === 0) return;
      total += bytes;
    }
  }

  close(): void {
    if (this.#stopWatching === undefined) return;
    this.#stopWatching();
    this.#stopWatching = undefined;
    closeSync(this.#pipe);
    this.#file.close();
    this.#reportDropped();
  }

  #moveOnce(): number {
    // Asking first avoids opening, or rotating to, a file that would stay empty.
    const waiting = peekPipe(this.#pipe);
    if (waiting === "ended") this.close();
    if (waiting !== "ready") return 0;
    try {
      const bytes = this.#splice(this.#file.room());
      this.#file.wrote(bytes);
      if (bytes >= SMALL_PIPE_BYTES / 2) this.#enlargePipe();
      if (this.#droppedBytes > 0 && this.#isNoticeDue()) this.#reportDropped();
      return bytes;
    } catch (error) {
      return this.#drop((error as NodeJS.ErrnoException).code);
    }
  }

  /** Only for a loud task, since a user's pipes share a budget. */
  #enlargePipe(): void {
    if (!this.#isPipeLarge) trySyscall("fcntl", this.#pipe, F_SETPIPE_SZ, LARGE_PIPE_BYTES);
    this.#isPipeLarge = true;
  }

  #isNoticeDue(): boolean {
    return performance.now() - this.#lastNoticeMs > NOTICE_INTERVAL_MS;
  }

  #splice(room: Room): number {
    const length = Math.min(room.bytes, LARGE_PIPE_BYTES);
    offset[0] = BigInt(room.offset);
    const bytes = trySyscall("splice", this.#pipe, 0, room.descriptor, offsetBytes, length, SPLICE_F_NONBLOCK);
    if (bytes === CANNOT_SPLICE) return this.#copy(room, length);
    if (bytes < 0 && bytes !== EMPTY) throw Object.assign(new Error("splice failed"), { code: errnoName(-bytes) });
    return Math.max(bytes, 0);
  }

  /** For the few filesystems that cannot be spliced to. */
  #copy(room: Room, length: number): number {
    const bytes = this.#read(length);
    let written = 0;
    try {
      while (written < bytes)
        written += writeSync(room.descriptor, scratch, written, bytes - written, room.offset + written);
    } catch (error) {
      this.#file.wrote(written);
      this.#droppedBytes += bytes - written;
      throw error;
    }
    return bytes;
  }

  /** Holding the bytes back instead would stop the task for as long as the disk is full. */
  #drop(code: string | undefined): number {
    if (this.#isNoticeDue()) {
      this.#lastNoticeMs = performance.now();
      const cause = code === "ENOSPC" || code === "EDQUOT" ? `the disk is full (${code})` : code;
      this.#notify(
        `cannot write ${this.#stream} to ${this.#directory}: ${cause}; output is dropped until that is mended`,
      );
    }
    const bytes = this.#read(scratch.length);
    this.#droppedBytes += bytes;
    return bytes;
  }

  #read(length: number): number {
    return Math.max(trySyscall("read", this.#pipe, scratch, Math.min(length, scratch.length)), 0);
  }

  #reportDropped(): void {
    if (this.#droppedBytes > 0) this.#notify(`${this.#droppedBytes} bytes of ${this.#stream} were lost`);
    this.#droppedBytes = 0;
  }
}
