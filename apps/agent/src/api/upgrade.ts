import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { array, minLength, pipe, string } from "valibot";
import type { ExecCommand } from "../access/exec.ts";
import { AccessError } from "../model/access-error.ts";
import type { Allocation } from "../model/allocation.ts";
import { messageOf } from "../model/errors.ts";
import { builtin } from "../util/builtin.ts";
import { checked } from "./body.ts";
import { admit, reportFailure, type Serving } from "./dispatch.ts";
import type { Query } from "./query.ts";
import { TEXT } from "./reply.ts";
import { findRunning } from "./routes/lookup.ts";
import { execRoute } from "./routes/tasks.ts";
import { actionRoute } from "./tables/batch.ts";

/**
 * Makes the server ignore an offer of any protocol but WebSocket, such as the `h2c` that Java's client adds to every
 * request. Node has no option for that before version 24.
 */
export function requestClass(): typeof IncomingMessage {
  const offered = new WeakSet<object>();
  class Request extends builtin("node:http").IncomingMessage {
    get upgrade(): boolean {
      return offered.has(this) && this.headers.upgrade?.toLowerCase() === "websocket";
    }

    set upgrade(value: boolean) {
      if (value) offered.add(this);
    }
  }
  return Request;
}

/** Answers a request to change protocol, which only `alloc exec` and `action` may make. It never rejects. */
export async function upgrade(serving: Serving, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
  socket.on("error", () => socket.destroy());
  try {
    const { route, id, query } = await admit(serving, request);
    if (route !== execRoute && route !== actionRoute) throw new AccessError(400, "This route takes no WebSocket");
    const running = findRunning({ agent: serving.agent, id: route === execRoute ? id : query.text("allocID") });
    const command = route === execRoute ? readCommand(query) : readAction(query, running.allocation, id);
    const { serveExec } = await import("./exec-socket.ts");
    serving.agent.log.info("running a command in a task", {
      alloc_id: running.allocation.ID,
      task: command.task,
      command: command.argv[0],
      action: command.action,
    });
    serveExec({ request, socket, head }, running, command, serving.limits);
  } catch (error) {
    const status = reportFailure(serving, request, error);
    const body = messageOf(error);
    const lines = [
      `HTTP/1.1 ${status} ${builtin("node:http").STATUS_CODES[status]}`,
      `Content-Type: ${TEXT}`,
      `Content-Length: ${Buffer.byteLength(body)}`,
      "Connection: close",
    ];
    socket.end(`${lines.join("\r\n")}\r\n\r\n${body}`, () => socket.destroy());
  }
}

function readAction(query: Query, { ID, JobID }: Allocation, job: string): ExecCommand {
  if (JobID !== job) throw new AccessError(400, `The job "${job}" does not have the allocation ${ID}`);
  if (!query.text("action")) throw new AccessError(400, 'The parameter "action" must name one of the task\'s actions');
  return { argv: [], action: query.text("action"), task: query.text("task"), tty: query.flag("tty") };
}

function readCommand(query: Query): ExecCommand {
  let argv: unknown;
  try {
    argv = JSON.parse(query.text("command"));
  } catch {
    throw new AccessError(400, 'The parameter "command" must be a JSON array, such as ["ls","-l"]');
  }
  return {
    argv: checked(pipe(array(string()), minLength(1)), argv, "command"),
    task: query.text("task"),
    tty: query.flag("tty"),
  };
}
