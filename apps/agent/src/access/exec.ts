import type { Readable } from "node:stream";
import type { Task } from "@cgwarden/jobspec";
import { actionsOf } from "@cgwarden/jobspec/internal";
import { AccessError } from "../model/access-error.ts";
import type { RunningAllocation } from "../ports/node-runner.ts";
import type { ExecSession, TaskExit } from "../ports/task-host.ts";
import { findTask } from "../wire/tasks.ts";
import type { Output } from "./stream.ts";

export interface ExecCommand {
  readonly task: string;
  readonly argv: readonly string[];
  /** One of the task's actions, to run in place of `argv`. */
  readonly action?: string | undefined;
  readonly tty: boolean;
}

/** One frame from the caller. An empty one is a heartbeat. */
export interface ExecInput {
  readonly data?: Uint8Array | undefined;
  readonly close?: boolean | undefined;
  readonly size?: { readonly rows: number; readonly columns: number } | undefined;
}

export interface ExecChannel {
  /** Resolves when the command has room for more. */
  input(frame: ExecInput): Promise<void>;
  /** Resolves once the last frame is written. */
  readonly done: Promise<void>;
}

/** How long the output of an ended command may stay quiet and open, as when it has left a daemon behind. */
const LINGER_MS = 500;
const UNKNOWN_EXIT_CODE = 255;

/** Starts a command in a task. Each write to `output` is one of Nomad's JSON frames; aborting it ends the command. */
export async function startExec(
  running: RunningAllocation,
  command: ExecCommand,
  output: Output,
): Promise<ExecChannel> {
  const task = findTask(running.allocation, command.task);
  const argv = command.action ? argvOfAction(task, command.action) : command.argv;
  if (argv.length === 0) throw new AccessError(400, "Give a command to run");
  const session = await running.exec(command.task, { argv, tty: command.tty });
  // A command need not read its input, so a broken pipe is no failure.
  session.stdin.on("error", () => {});
  return { input: (frame) => feed(session, frame), done: relay(session, output) };
}

function argvOfAction(task: Task, name: string): string[] {
  const action = actionsOf(task).find(({ Name }) => Name === name);
  if (action) return [action.Command, ...(action.Args ?? [])];
  const names =
    actionsOf(task)
      .map(({ Name }) => Name)
      .join(", ") || "none";
  throw new AccessError(400, `action ${name} not found in task ${task.Name}, which has: ${names}`);
}

async function feed(session: ExecSession, { data, close, size }: ExecInput): Promise<void> {
  const { stdin } = session;
  if (size && isDimension(size.rows) && isDimension(size.columns)) session.resize(size.rows, size.columns);
  const written = data?.length && stdin.writable ? new Promise((resolve) => stdin.write(data, resolve)) : undefined;
  if (close && stdin.writable) stdin.end();
  await written;
}

function isDimension(value: number): boolean {
  return Number.isInteger(value) && value >= 0 && value <= 0xffff;
}

async function relay(session: ExecSession, output: Output): Promise<void> {
  const send = (frame: object): Promise<void> => output.write(Buffer.from(JSON.stringify(frame)));
  const kill = (): void => session.kill();
  if (output.signal.aborted) kill();
  output.signal.addEventListener("abort", kill);
  const streams = Object.entries({ stdout: session.stdout, stderr: session.stderr });
  await Promise.all(
    streams.map(async ([name, stream]) => {
      if (!stream) return;
      await drain(stream, session.exited, output.signal, (data) => send({ [name]: { data: data.toString("base64") } }));
      await send({ [name]: { close: true } });
    }),
  );
  const code = exitCodeOf(await session.exited);
  output.signal.removeEventListener("abort", kill);
  session.stdin.destroy();
  await send({ exited: true, result: code === 0 ? {} : { exit_code: code } });
}

async function drain(
  stream: Readable,
  exited: Promise<TaskExit>,
  signal: AbortSignal,
  send: (data: Buffer) => Promise<void>,
): Promise<void> {
  let ended = false;
  let waiting = true;
  let timer: NodeJS.Timeout | undefined;
  const linger = (): void => {
    // The immediate lets a stalled event loop read what is in the pipe first.
    if (ended && waiting) timer = setTimeout(() => setImmediate(() => waiting && stream.destroy()), LINGER_MS).unref();
  };
  void exited.then(() => {
    ended = true;
    linger();
  });
  try {
    for await (const data of stream) {
      waiting = false;
      clearTimeout(timer);
      if (signal.aborted) break;
      await send(data);
      waiting = true;
      linger();
    }
  } catch {
    // A terminal ends with EIO, and a lingering pipe by being destroyed. The exit status tells the rest.
  } finally {
    waiting = false;
    clearTimeout(timer);
  }
}

function exitCodeOf(exit: TaskExit): number {
  return exit.signal ? 128 + exit.signal : (exit.code ?? UNKNOWN_EXIT_CODE);
}
