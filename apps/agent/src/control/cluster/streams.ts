import { type Handlers, type Message, RemoteError, type StreamingCall } from "@cgwarden/nomad-rpc";
import { type ExecChannel, startExec } from "../../access/exec.ts";
import { sendFile } from "../../access/files.ts";
import { sendLogs } from "../../access/logs.ts";
import type { Output, StreamRequest } from "../../access/stream.ts";
import { AccessError, statusOf } from "../../model/access-error.ts";
import { messageOf } from "../../model/errors.ts";
import type { Log } from "../../util/log.ts";
import { findTask } from "../../wire/tasks.ts";
import { amount, demand, type Guard, text } from "./requests.ts";

interface ExecFrame {
  readonly Stdin?: { readonly Data?: Uint8Array | null; readonly Close?: boolean } | null;
  readonly TtySize?: { readonly Height?: number; readonly Width?: number } | null;
}

/** Logs, files and exec, through a server. */
export function createStreams(guard: Guard, log: Log): Handlers["streams"] {
  return {
    "FileSystem.Logs": withOutput(async (args, output) => {
      const { running } = await guard.allocation(args, "read-logs", "read-fs");
      await sendLogs(running, { ...streamRequest(args), task: text(args.Task), type: text(args.LogType) }, output);
    }),
    "FileSystem.Stream": withOutput(async (args, output) => {
      const { running } = await guard.allocation(args, "read-fs");
      const request = { ...streamRequest(args), path: text(args.Path), limit: amount(args.Limit) };
      await sendFile(running.directory, request, output);
    }),
    "Allocations.Exec": withOutput(async (args, output, call) => {
      const { running, caller } = await guard.allocation(args, "alloc-exec");
      const { allocation } = running;
      const task = findTask(allocation, text(args.Task));
      // Outside an isolated root, a command is a shell on the node. Servers leave this check to us.
      demand(running.isIsolated(task.Name) || caller.rights.inNamespace(allocation.Namespace, "alloc-node-exec"));
      const action = text(args.Action) || undefined;
      const argv = Array.isArray(args.Cmd) ? args.Cmd.map(text) : [];
      log.info("Exec", { allocation: allocation.ID, task: task.Name, command: argv, action, caller: caller.name });
      const exec = await startExec(running, { task: task.Name, argv, action, tty: args.Tty === true }, output);
      // Input fails only with the stream, which also aborts the output and so ends the command.
      feedInput(call, exec).catch(() => call.close());
      await exec.done;
    }),
  };
}

async function feedInput(call: StreamingCall, exec: ExecChannel): Promise<void> {
  for (let frame = await call.receive(); frame; frame = await call.receive()) {
    const { Stdin, TtySize } = frame as ExecFrame;
    const size = TtySize ? { rows: amount(TtySize.Height), columns: amount(TtySize.Width) } : undefined;
    await exec.input({ data: Stdin?.Data ?? undefined, close: Stdin?.Close, size });
  }
}

function streamRequest({ Origin, Offset, Follow, PlainText }: Message): StreamRequest {
  if (!["", "start", "end"].includes(text(Origin))) throw new AccessError(400, 'The origin must be "start" or "end"');
  return {
    origin: Origin === "end" ? "end" : "start",
    offset: amount(Offset),
    follow: Follow === true,
    plain: PlainText === true,
  };
}

function withOutput(
  handler: (args: Message, output: Output, call: StreamingCall) => Promise<void>,
): (args: Message, call: StreamingCall) => Promise<void> {
  return async (args, call) => {
    const write = async (Payload: Uint8Array): Promise<void> => {
      // A send fails only when the reader has gone, which `signal` says.
      if (Payload.length > 0) await call.send({ Payload }).catch(() => {});
    };
    try {
      await handler(args, { signal: call.signal, write }, call);
    } catch (error) {
      throw new RemoteError(messageOf(error), statusOf(error));
    }
  };
}
