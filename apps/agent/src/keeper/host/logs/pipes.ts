import { closeSync, constants, openSync } from "node:fs";
import { syscall, trySyscall } from "@cgwarden/linux";

export const STREAMS = ["stdout", "stderr"] as const;
export type StreamName = (typeof STREAMS)[number];

export interface LogPipe {
  readonly readEnd: number;
  readonly taskEnd: number;
}

const AT_FDCWD = -100;
const O_CLOEXEC = 0o2000000;
const POLLIN = 1;

export function openAnonymousPipe(): LogPipe {
  const ends = new Int32Array(2);
  syscall("pipe2", new Uint8Array(ends.buffer), O_CLOEXEC);
  return { readEnd: ends[0] as number, taskEnd: ends[1] as number };
}

/** The task's end is open for reading too, so that losing its reader blocks the task at worst, with no SIGPIPE. */
export function createFifo(path: string): LogPipe {
  syscall("mknodat", AT_FDCWD, path, constants.S_IFIFO | 0o600, 0);
  const taskEnd = openSync(path, constants.O_RDWR);
  try {
    return { taskEnd, readEnd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK) };
  } catch (error) {
    closeSync(taskEnd);
    throw error;
  }
}

/** A reading end of a FIFO, if it is still there. While one is open, the unread bytes are kept. */
export function reopenFifo(path: string): number | undefined {
  try {
    // A reader that has never seen a writer is never told that the last one has gone.
    const writer = openSync(path, constants.O_RDWR);
    try {
      return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    } finally {
      closeSync(writer);
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

const pollEntry = new Int32Array(2);
const pollEntryBytes = new Uint8Array(pollEntry.buffer);
const NO_WAIT = new Uint8Array(16);

/** Looks without taking. */
export function peekPipe(readEnd: number): "ready" | "empty" | "ended" {
  pollEntry[0] = readEnd;
  pollEntry[1] = POLLIN;
  if (trySyscall("ppoll", pollEntryBytes, 1, NO_WAIT, 0, 0) <= 0) return "empty";
  return ((pollEntry[1] as number) >> 16) & POLLIN ? "ready" : "ended";
}
