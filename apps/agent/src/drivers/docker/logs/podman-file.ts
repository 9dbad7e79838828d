import { constants, statSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { type Clock, sleep } from "@cgwarden/core";
import type { LogEntry } from "./entries.ts";
import type { LogCopy } from "./log-copy.ts";

// When Podman 4 follows a log and meets half a line, it skips to the end of the file. So we read the file ourselves.

export interface Tailing {
  readonly clock: Clock;
  /** Aborts once the container has ended, by when all of its output is in the file. */
  readonly ended: AbortSignal;
  readonly closed: AbortSignal;
}

const CHUNK_BYTES = 256 * 1024;
const POLL_MS = { shortest: 10, longest: 250 } as const;
const [SPACE, NEWLINE] = [0x20, 0x0a];

/** False, with nothing copied, if the file is not ours to read. */
export async function tailLogFile(path: string, copy: LogCopy, { clock, ended, closed }: Tailing): Promise<boolean> {
  const openLog = (): Promise<FileHandle | undefined> => open(path, constants.O_RDONLY).catch(() => undefined);
  let file = await openLog();
  if (!file) return false;
  copy.rewind();
  try {
    let [offset, pollMs]: [number, number] = [0, POLL_MS.shortest];
    while (file && !closed.aborted) {
      // Both are asked before the read. conmon rotates by putting a new file in the old one's place.
      const [isLast, named] = [ended.aborted, statSync(path, { throwIfNoEntry: false })];
      const { ino, size }: { ino: number; size: number } = await file.stat();
      const bytes = size > offset ? await copyLines(file, offset, Math.min(size - offset, CHUNK_BYTES), copy) : 0;
      offset += bytes;
      pollMs = bytes > 0 ? POLL_MS.shortest : Math.min(2 * pollMs, POLL_MS.longest);
      if (bytes > 0) continue;
      if (named?.ino !== ino) {
        await file.close();
        [file, offset] = [await openLog(), 0];
      } else if (isLast) break;
      else await sleep(clock, pollMs, ended);
    }
  } finally {
    await file?.close();
  }
  return true;
}

/** Returns how many bytes were whole lines. conmon's lines are far shorter than a chunk. */
async function copyLines(file: FileHandle, offset: number, length: number, copy: LogCopy): Promise<number> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, offset);
  const lines = buffer.subarray(0, buffer.subarray(0, bytesRead).lastIndexOf(NEWLINE) + 1);
  copy.add(entriesOf(lines));
  return lines.length;
}

/** A line is `<stamp> <stream> <F|P> <text>`, where P says that the text goes on in the next. */
function* entriesOf(lines: Buffer): Generator<LogEntry> {
  for (let start = 0, end = 0; start < lines.length; start = end + 1) {
    end = lines.indexOf(NEWLINE, start);
    const stampEnd = lines.indexOf(SPACE, start);
    const [, stream, kind] = /^ (stdout|stderr) ([FP]) /.exec(lines.toString("latin1", stampEnd, stampEnd + 10)) ?? [];
    if (!stream || stampEnd > end) continue;
    const bytes = lines.subarray(stampEnd + 10, kind === "F" ? end + 1 : end);
    if (bytes.length > 0)
      yield { stream: stream as LogEntry["stream"], stamp: lines.toString("latin1", start, stampEnd), bytes };
  }
}
