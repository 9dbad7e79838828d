import { closeSync, readlinkSync, writeSync } from "node:fs";
import { trySyscall, watchDescriptor } from "@cgwarden/linux";
import type { Backlog, LogFiles } from "../../../ports/task-host.ts";
import { peekPipe, type StreamName } from "./pipes.ts";
import { RotatingFile } from "./rotating-file.ts";

const F_SETPIPE_SZ = 1031;
const SPLICE_F_NONBLOCK = 2;
const SMALL_PIPE_BYTES = 2 ** 16;
/** The most that Linux gives any user by default. */
const LARGE_PIPE_BYTES = 2 ** 20;
/** A disk that stays nearly full must not flood the task's events. */
const NOTICE_INTERVAL_MS = 60_000;

const scratch = Buffer.allocUnsafeSlow(SMALL_PIPE_BYTES);
const offset = new BigInt64Array(1);
const offsetBytes = new Uint8Array(offset.buffer);

export interface PumpListeners {
  notify(message: string): void;
  /** Gets each chunk, whether or not it can be written. While it has a backlog, the task waits on its pipe. */
  readonly onOutput?: ((stream: StreamName, bytes: Uint8Array) => Backlog) | undefined;
}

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
  readonly #tap: ((bytes: Uint8Array) => Backlog) | undefined;
  #stopWatching: (() => void) | undefined;
  #isPipeLarge = false;
  #droppedBytes = 0;
  #lastNoticeMs = Number.NEGATIVE_INFINITY;

  /** Takes over `pipe`, a reading end. */
  constructor(pipe: number, files: LogFiles, stream: StreamName, { notify, onOutput }: PumpListeners) {
    this.#pipe = pipe;
    this.#stream = stream;
    this.#directory = files.directory;
    this.#file = new RotatingFile(files, stream);
    this.#notify = notify;
    this.#tap = onOutput && ((bytes) => onOutput(stream, bytes));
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
    const bytes = (this.#tap === undefined ? this.#splice() : undefined) ?? this.#copy();
    if (bytes >= SMALL_PIPE_BYTES / 2) this.#enlargePipe();
    return bytes;
  }

  /** `undefined` on any failure: the filesystem may only lack `splice`, and else `#copy` meets the failure too. */
  #splice(): number | undefined {
    try {
      const room = this.#file.room();
      offset[0] = BigInt(room.offset);
      const length = Math.min(room.bytes, LARGE_PIPE_BYTES);
      const bytes = trySyscall("splice", this.#pipe, 0, room.descriptor, offsetBytes, length, SPLICE_F_NONBLOCK);
      if (bytes < 0) return undefined;
      this.#wrote(bytes);
      return bytes;
    } catch {
      return undefined;
    }
  }

  #copy(): number {
    const bytes = Math.max(trySyscall("read", this.#pipe, scratch, scratch.length), 0);
    // A copy, as the listener may keep it.
    const backlog = bytes > 0 && this.#tap?.(Buffer.from(scratch.subarray(0, bytes)));
    if (backlog) void this.#pauseFor(backlog);
    let done = 0;
    try {
      while (done < bytes) {
        const room = this.#file.room();
        const written = writeSync(room.descriptor, scratch, done, Math.min(bytes - done, room.bytes), room.offset);
        this.#wrote(written);
        done += written;
      }
    } catch (error) {
      this.#drop(bytes - done, (error as NodeJS.ErrnoException).code);
    }
    return bytes;
  }

  async #pauseFor(backlog: Promise<void>): Promise<void> {
    const paused = (): void => {};
    this.#stopWatching?.();
    this.#stopWatching = paused;
    await backlog;
    if (this.#stopWatching === paused) this.#stopWatching = watchDescriptor(this.#pipe, () => this.#moveOnce());
  }

  #wrote(bytes: number): void {
    this.#file.wrote(bytes);
    if (this.#droppedBytes > 0 && this.#isNoticeDue()) this.#reportDropped();
  }

  /** Holding the bytes back instead would stop the task for as long as the disk is full. */
  #drop(bytes: number, code: string | undefined): void {
    this.#droppedBytes += bytes;
    if (!this.#isNoticeDue()) return;
    this.#lastNoticeMs = performance.now();
    const cause = code === "ENOSPC" || code === "EDQUOT" ? `the disk is full (${code})` : code;
    this.#notify(
      `cannot write ${this.#stream} to ${this.#directory}: ${cause}; output is dropped until that is mended`,
    );
  }

  /** Only for a loud task, since a user's pipes share a budget. */
  #enlargePipe(): void {
    if (!this.#isPipeLarge) trySyscall("fcntl", this.#pipe, F_SETPIPE_SZ, LARGE_PIPE_BYTES);
    this.#isPipeLarge = true;
  }

  #isNoticeDue(): boolean {
    return performance.now() - this.#lastNoticeMs > NOTICE_INTERVAL_MS;
  }

  #reportDropped(): void {
    if (this.#droppedBytes > 0) this.#notify(`${this.#droppedBytes} bytes of ${this.#stream} were lost`);
    this.#droppedBytes = 0;
  }
}
