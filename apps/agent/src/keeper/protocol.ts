import type { Socket } from "node:net";
import type { Stats } from "@cgwarden/core";
import type { ExecRequest, TaskExit, TaskLaunch } from "../ports/task-host.ts";

/** A connection's first line. After one that names a stream, it carries that stream's raw bytes. */
export type Opening = { readonly version: number } | { readonly session: number; readonly stream: SessionStream };
export type SessionStream = "stdin" | "stdout" | "stderr";

/** The keeper agrees to a version that it speaks. To any other it answers with its own, and hangs up. */
export interface Greeting {
  readonly version: number;
  readonly pid: number;
}

/** All but `exec` may be sent again when the keeper dies before it answers. */
export interface Methods {
  start(task: TaskLaunch): { pid: number };
  recover(task: TaskLaunch, cgroupPids: readonly number[], wasOutputHeld: boolean): { pid: number } | undefined;
  retain(ids: readonly string[]): void;
  mountSecrets(directory: string, sizeMB: number): void;
  unmountSecrets(directory: string): void;
  signal(id: string, signal: NodeJS.Signals): void;
  killTree(id: string): void;
  stats(id: string): Stats;
  flushLogs(id: string): void;
  acknowledge(id: string): void;
  exec(id: string, request: ExecRequest, session: number): void;
  resizeSession(session: number, rows: number, columns: number): void;
  killSession(session: number): void;
}

export interface Request {
  readonly call: number;
  readonly method: keyof Methods;
  readonly args: readonly unknown[];
}

export interface Reply {
  readonly call: number;
  readonly result?: unknown;
  readonly error?: { readonly message: string; readonly code?: string | undefined };
}

export type KeeperEvent =
  | { readonly event: "exit"; readonly id: string; readonly exit: TaskExit }
  | { readonly event: "notice"; readonly id: string; readonly message: string }
  | { readonly event: "sessionExit"; readonly session: number; readonly exit: TaskExit };

const NEWLINE = 0x0a;
const LONGEST_MESSAGE_BYTES = 64 * 2 ** 20;

export function send(socket: Socket, message: Opening | Greeting | Request | Reply | KeeperEvent): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/**
 * Calls `listener` with each line of JSON, and drops a connection that sends anything else. Once the listener returns
 * `"raw"`, the socket is left paused at the next byte.
 */
export function receive<Message>(socket: Socket, listener: (message: Message) => "raw" | undefined): void {
  let parts: Buffer[] = [];
  let partBytes = 0;
  const onData = (chunk: Buffer): void => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0 && !socket.destroyed; end = chunk.indexOf(NEWLINE, start)) {
      const line =
        parts.length === 0
          ? chunk.toString("utf8", start, end)
          : Buffer.concat([...parts, chunk.subarray(start, end)]).toString();
      parts = [];
      partBytes = 0;
      start = end + 1;
      const message = parse(line);
      if (message === undefined) socket.destroy();
      else if (listener(message as Message) === "raw") {
        socket.off("data", onData).pause().unshift(chunk.subarray(start));
        return;
      }
    }
    if (start < chunk.length) parts.push(chunk.subarray(start));
    partBytes += chunk.length - start;
    if (partBytes > LONGEST_MESSAGE_BYTES) socket.destroy();
  };
  socket.on("data", onData);
}

function parse(line: string): object | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
