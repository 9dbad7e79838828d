import { errnoOf } from "@cgwarden/core/util";
import type { Backlog, LogFiles } from "../../../ports/task-host.ts";
import type { StreamName } from "../engine/frames.ts";
import { compareStamps, type LogEntry, secondsOf } from "./entries.ts";
import { StreamCopy, type StreamCursor } from "./stream-copy.ts";

export type LogCursor = Readonly<Record<StreamName, StreamCursor>>;

export interface CopyParts {
  readonly saved: LogCursor | undefined;
  /** Keeps the cursor where a killed agent's successor finds it. */
  save(cursor: LogCursor): void;
  notify(message: string): void;
  onOutput?: ((stream: StreamName, bytes: Buffer) => Backlog) | undefined;
}

const STREAMS = ["stdout", "stderr"] as const;
/** The engine stamps an entry before it waits its turn to log it, so the two streams are only nearly in order. */
const DISORDER_SECONDS = 30;

/** Copies a container's log into its task's files. The cursor is saved before each write, and says how far that may go. */
export class LogCopy {
  /** Of whoever gets a copy of the output. */
  backlog: Backlog;
  readonly #streams: Readonly<Record<StreamName, StreamCopy>>;
  readonly #parts: CopyParts;
  readonly #directory: string;
  /** After a rewind: the newest stamp that was copied, which the engine should still have. */
  #expected: string | undefined;
  #isFailing = false;

  constructor(files: LogFiles, parts: CopyParts) {
    const [stdout, stderr] = STREAMS.map((name) => new StreamCopy(files, name, parts.saved?.[name])) as [
      StreamCopy,
      StreamCopy,
    ];
    this.#streams = { stdout, stderr };
    this.#parts = parts;
    this.#directory = files.directory;
  }

  /** Before each request. Returns the time, in whole seconds, from which to ask for the log. */
  rewind(): number {
    const cursors = Object.values(this.#cursor());
    for (const name of STREAMS) this.#streams[name].rewind();
    const newest =
      cursors
        .map(({ stamp }) => stamp)
        .sort(compareStamps)
        .at(-1) ?? "";
    this.#expected = newest || undefined;
    // Every piece of a line has the stamp of the first.
    const oldest = Math.min(...cursors.map(({ stamp, isMidLine }) => secondsOf(isMidLine ? stamp : newest)));
    return Math.max(0, oldest - DISORDER_SECONDS);
  }

  add(entries: Iterable<LogEntry>): void {
    const before = this.#cursor();
    try {
      for (const entry of entries) {
        if (this.#expected !== undefined) this.#checkForGap(this.#expected, entry);
        this.#streams[entry.stream].take(entry);
      }
    } finally {
      this.#write(before);
    }
  }

  close(): void {
    for (const name of STREAMS) this.#streams[name].close();
  }

  #checkForGap(expected: string, first: LogEntry): void {
    this.#expected = undefined;
    if (compareStamps(first.stamp, expected) > 0)
      this.#parts.notify(`the engine has rotated its log, so lines between ${expected} and ${first.stamp} may be lost`);
  }

  #write(before: LogCursor): void {
    const output = { stdout: this.#streams.stdout.collect(), stderr: this.#streams.stderr.collect() };
    if (output.stdout.length + output.stderr.length === 0) return;
    const doubting = (name: StreamName): StreamCursor => ({
      ...before[name],
      inDoubt: Math.max(before[name].inDoubt, output[name].length),
    });
    for (const name of STREAMS) if (output[name].length > 0) this.backlog = this.#parts.onOutput?.(name, output[name]);
    try {
      this.#parts.save({ stdout: doubting("stdout"), stderr: doubting("stderr") });
      for (const name of STREAMS) this.#streams[name].write(output[name]);
      this.#parts.save(this.#cursor());
      this.#isFailing = false;
    } catch (error) {
      if (!this.#isFailing)
        this.#parts.notify(
          `cannot write the logs to ${this.#directory}: ${errnoOf(error)}; output is dropped until that is mended`,
        );
      this.#isFailing = true;
    }
  }

  #cursor(): LogCursor {
    return { stdout: this.#streams.stdout.cursor, stderr: this.#streams.stderr.cursor };
  }
}
