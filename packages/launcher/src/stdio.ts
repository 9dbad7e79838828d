import { fchownSync, openSync } from "node:fs";
import { Socket } from "node:net";
import type { Child, LaunchOptions, Stdio, TerminalSize, UserIds } from "@cgwarden/core/launch";
import { closeDescriptor } from "@cgwarden/linux";
import { openPipe } from "./pipe.ts";
import { openTerminal } from "./terminal.ts";

type Streams = Pick<Child, "stdin" | "stdout" | "stderr" | "terminal">;

const STREAM_NAMES = ["stdin", "stdout", "stderr"] as const;
const nullDevice: { r?: number; w?: number } = {};

/** Both sides of a child's standard streams. */
export class StdioEnds {
  /** The child's 0, 1 and 2. */
  readonly descriptors: number[] = [];
  readonly streams: { -readonly [Name in keyof Streams]: Streams[Name] } = {};
  readonly #opened: number[] = [];

  open({ stdio = ["ignore", "inherit", "inherit"], join }: LaunchOptions, user: UserIds | undefined): void {
    if (typeof stdio === "object" && "rows" in stdio) {
      this.#openTerminal(stdio, join?.namespaces.includes("mount") ? `/proc/${join.pid}/root/dev` : "/dev");
    } else {
      for (const index of [0, 1, 2] as const) {
        this.descriptors.push(this.#openOne(typeof stdio === "object" ? stdio[index] : stdio, index));
      }
    }
    // Opening /dev/stdout checks the owner of what it leads to.
    if (user !== undefined && process.geteuid?.() === 0)
      for (const end of this.#opened) fchownSync(end, user.uid, user.gid);
  }

  /** The streams see their end only once the child holds the last copies. */
  closeChildEnds(): void {
    for (const end of this.#opened.splice(0)) closeDescriptor(end);
  }

  destroyStreams(): void {
    for (const stream of Object.values(this.streams)) stream.destroy();
  }

  #openTerminal(size: TerminalSize, devices: string): void {
    const { terminal, programEnd } = openTerminal(devices, size);
    this.streams.terminal = terminal;
    this.#opened.push(programEnd);
    this.descriptors.push(programEnd, programEnd, programEnd);
  }

  #openOne(kind: Stdio, index: 0 | 1 | 2): number {
    if (typeof kind === "number") return kind;
    if (kind === "inherit") return index;
    if (kind === "ignore") {
      const mode = index === 0 ? "r" : "w";
      nullDevice[mode] ??= openSync("/dev/null", mode);
      return nullDevice[mode];
    }
    const { readEnd, writeEnd } = openPipe();
    const isInput = index === 0;
    const [ours, theirs] = isInput ? [writeEnd, readEnd] : [readEnd, writeEnd];
    this.#opened.push(theirs);
    this.streams[STREAM_NAMES[index]] = new Socket({ fd: ours, readable: !isInput, writable: isInput });
    return theirs;
  }
}
