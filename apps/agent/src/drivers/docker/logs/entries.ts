import { type Frame, FrameSplitter } from "../engine/frames.ts";

/** A line of the engine's log, or a piece of a long one. */
export interface LogEntry extends Frame {
  /** RFC 3339. Docker's have nanoseconds, and Podman 4's whole seconds. */
  readonly stamp: string;
}

export interface EntryReader {
  push(chunk: Buffer): Iterable<LogEntry>;
  /** At the end of a whole reply: what was waiting for its newline. */
  end(): Iterable<LogEntry>;
}

const SPACE = 0x20;
const NEWLINE = 0x0a;

function entryOf({ stream, bytes }: Frame): LogEntry {
  const end = bytes.indexOf(SPACE);
  return { stream, stamp: bytes.toString("latin1", 0, end), bytes: bytes.subarray(end + 1) };
}

export function framedEntries(): EntryReader {
  const frames = new FrameSplitter();
  return {
    *push(chunk) {
      for (const frame of frames.push(chunk)) yield entryOf(frame);
    },
    end: () => [],
  };
}

/** Docker frames nothing from a terminal. An entry ends at a newline, or where the next piece repeats its stamp. */
export function terminalEntries(): EntryReader {
  let rest: Buffer = Buffer.alloc(0);
  return {
    *push(chunk) {
      rest = Buffer.concat([rest, chunk]);
      for (let start = rest.indexOf(SPACE) + 1; start > 0; start = rest.indexOf(SPACE) + 1) {
        const lineEnd = rest.indexOf(NEWLINE, start) + 1;
        const nextPiece = rest.subarray(0, lineEnd || undefined).indexOf(rest.subarray(0, start), start);
        const end = nextPiece > 0 ? nextPiece : lineEnd;
        if (end === 0) return;
        const bytes = rest.subarray(0, end);
        rest = rest.subarray(end);
        yield entryOf({ stream: "stdout", bytes });
      }
    },
    end: () => (rest.includes(SPACE) ? [entryOf({ stream: "stdout", bytes: rest })] : []),
  };
}

export function compareStamps(left: string, right: string): number {
  const fraction = (stamp: string): number => Number(/\.\d+/.exec(stamp)?.[0] ?? 0);
  return secondsOf(left) - secondsOf(right) || fraction(left) - fraction(right);
}

export function secondsOf(stamp: string): number {
  return Math.floor(Date.parse(stamp) / 1000) || 0;
}
