import { type Duplex, PassThrough, Writable } from "node:stream";
import { sleep } from "@cgwarden/core";
import { messageOf } from "../../../model/errors.ts";
import type { ExecRequest, ExecSession, TaskExit } from "../../../ports/task-host.ts";
import { signalDirectly } from "../cgroup/processes.ts";
import { FrameSplitter, type StreamName } from "../engine/frames.ts";
import type { DriverParts } from "./parts.ts";

interface ExecState {
  readonly Running: boolean;
  readonly ExitCode: number | null;
  readonly Pid: number;
}

const END_OF_INPUT = "\x04";
const LONGEST_POLL_MS = 1000;

/** Runs a command in the container, as its user and with its environment. */
export async function execIn(parts: DriverParts, container: string, { argv, tty }: ExecRequest): Promise<ExecSession> {
  const { engine, clock, warn } = parts;
  const what = "run a command in the container";
  const body = { Cmd: argv, Tty: tty, AttachStdin: true, AttachStdout: true, AttachStderr: true };
  const { Id } = await engine.call<{ Id: string }>("POST", `/containers/${container}/exec`, { what, body });
  const socket = await engine.hijack(`/exec/${Id}/start`, { what, body: { Tty: tty } });
  const output = { stdout: new PassThrough(), stderr: new PassThrough() };
  const askState = (): Promise<ExecState> => engine.call("GET", `/exec/${Id}/json`, { what: "ask after a command" });
  const complain = (error: unknown): void => warn(messageOf(error));
  let isAbandoned = false;

  async function waitForExit(): Promise<TaskExit> {
    await relay(socket, tty, output);
    for (let pauseMs = 10; ; pauseMs = Math.min(2 * pauseMs, LONGEST_POLL_MS)) {
      const { Running, ExitCode } = await askState();
      if (!Running) return { code: ExitCode ?? undefined };
      if (isAbandoned) return {};
      await sleep(clock, pauseMs);
    }
  }

  return {
    stdin: new Writable({
      write: (chunk, _encoding, done) => void socket.write(chunk, done),
      // On a terminal, the engine takes the end of the input for the end of the output too.
      final: (done) => void (tty ? socket.write(END_OF_INPUT, done) : socket.end(done)),
    }),
    stdout: output.stdout,
    stderr: tty ? undefined : output.stderr,
    exited: waitForExit().catch(() => ({})),
    resize(h, w) {
      const call = { what: "resize a command's terminal", query: { h, w } };
      if (tty) engine.stream("POST", `/exec/${Id}/resize`, call, async (reply) => reply.resume()).catch(complain);
    },
    kill() {
      isAbandoned = true;
      // The API has no way to end a command.
      askState()
        .then(({ Running, Pid }) => Running && signalDirectly(Pid, container, "SIGKILL"))
        .catch(complain)
        .finally(() => socket.destroy());
    },
  };
}

async function relay(socket: Duplex, tty: boolean, output: Record<StreamName, PassThrough>): Promise<void> {
  const frames = new FrameSplitter();
  try {
    for await (const chunk of socket) {
      for (const { stream, bytes } of tty ? [{ stream: "stdout", bytes: chunk } as const] : frames.push(chunk)) {
        const target = output[stream];
        if (!target.destroyed && !target.write(bytes)) await hasRoom(target);
      }
    }
  } catch {
    // An engine may reset the connection of a command that left input unread. The exit status tells the rest.
  }
  for (const stream of Object.values(output)) stream.end();
}

function hasRoom(stream: Writable): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      stream.off("drain", wake).off("close", wake);
      resolve();
    };
    stream.on("drain", wake).on("close", wake);
  });
}
