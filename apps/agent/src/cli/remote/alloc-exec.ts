import { WebSocket } from "ws";
import { CommandFailure } from "../shared/failure.ts";
import { printable } from "../shared/terminal.ts";
import type { TaskOptions } from "./alloc-actions.ts";
import { ApiClient, type Parameters } from "./api-client.ts";
import { chooseTask, findAllocation, findJobToChange } from "./find.ts";

export interface ExecOptions extends TaskOptions {
  readonly tty?: boolean;
  readonly stdin?: boolean;
}

interface OutputFrame {
  readonly stdout?: { readonly data?: string };
  readonly stderr?: { readonly data?: string };
  readonly exited?: boolean;
  readonly result?: { readonly exit_code?: number };
}

const HEARTBEAT_MS = 10_000;

/** Returns the command's exit status. */
export async function execInAllocation(name: string, argv: readonly string[], options: ExecOptions): Promise<number> {
  const api = new ApiClient(options);
  const allocation = await findAllocation(api, name, options, findJobToChange);
  const parameters = { task: chooseTask(allocation, options.task), command: JSON.stringify(argv) };
  return runInTask(api, `client/allocation/${allocation.ID}/exec`, parameters, options);
}

/** Joins this process's streams to a command that a WebSocket route starts, and returns its exit status. */
export async function runInTask(
  api: ApiClient,
  path: string,
  parameters: Parameters,
  options: Pick<ExecOptions, "tty" | "stdin">,
): Promise<number> {
  const withInput = options.stdin ?? true;
  const tty = options.tty ?? Boolean(withInput && process.stdin.isTTY && process.stdout.isTTY);
  const url = api.url(path, { ...parameters, tty });
  const socket = new WebSocket(url, { agent: api.pool, headers: api.headers, perMessageDeflate: false });
  let release = (): void => {};
  socket.once("open", () => {
    release = sendInput(socket, tty, withInput);
  });
  try {
    return await receiveOutput(api, socket);
  } finally {
    release();
    socket.terminate();
  }
}

function receiveOutput(api: ApiClient, socket: WebSocket): Promise<number> {
  return new Promise((resolve, reject) => {
    socket.on("unexpected-response", (_, response) => api.refusal(response).then(reject, reject));
    socket.on("error", (error) => reject(api.unreachable(error)));
    socket.on("close", (_, reason) => {
      reject(new CommandFailure(printable(String(reason)) || "The connection closed before the command ended."));
    });
    socket.on("message", (message) => {
      const frame: OutputFrame = JSON.parse(String(message));
      for (const name of ["stdout", "stderr"] as const) {
        const data = frame[name]?.data;
        if (!data || process[name].write(Buffer.from(data, "base64")) || socket.isPaused) continue;
        socket.pause();
        process[name].once("drain", () => socket.resume());
      }
      if (frame.exited) resolve(frame.result?.exit_code ?? 0);
    });
  });
}

/** Returns what lets go of the terminal. */
function sendInput(socket: WebSocket, tty: boolean, withInput: boolean): () => void {
  const { stdin, stdout } = process;
  const send = (frame: object, sent?: () => void): void => socket.send(JSON.stringify(frame), sent);
  const sendSize = (): void => send({ tty_size: { height: stdout.rows || 24, width: stdout.columns || 80 } });
  const heartbeat = setInterval(() => send({}), HEARTBEAT_MS);
  const raw = tty && withInput && stdin.isTTY;
  if (tty) {
    sendSize();
    stdout.on("resize", sendSize);
  }
  if (raw) stdin.setRawMode(true);
  if (withInput) {
    stdin.on("end", () => send({ stdin: { close: true } }));
    stdin.on("data", (data: Buffer) => {
      stdin.pause();
      send({ stdin: { data: data.toString("base64") } }, () => stdin.resume());
    });
  } else send({ stdin: { close: true } });
  return () => {
    clearInterval(heartbeat);
    stdout.off("resize", sendSize);
    if (raw) stdin.setRawMode(false);
    if (withInput) stdin.destroy();
  };
}
