import { type FileRequest, listFiles, sendFile, statFile } from "../../access/files.ts";
import { sendLogs } from "../../access/logs.ts";
import type { StreamRequest } from "../../access/stream.ts";
import { JSON_TYPE, TEXT } from "../reply.ts";
import { type Call, Streamed } from "../route.ts";
import { findRunning } from "./lookup.ts";

const WHOLE: StreamRequest = { origin: "start", offset: 0, follow: false, plain: true };

export function list(call: Call): Promise<object> {
  return listFiles(findRunning(call).directory, call.query.text("path", "/"));
}

export function stat(call: Call): Promise<object> {
  return statFile(findRunning(call).directory, call.query.text("path", "/"));
}

export function cat(call: Call): Streamed {
  return file(call, WHOLE);
}

export function readAt(call: Call): Streamed {
  return file(call, { ...WHOLE, offset: call.query.count("offset") ?? 0, limit: call.query.count("limit") });
}

export function stream(call: Call): Streamed {
  return file(call, streamRequest(call, true));
}

function file(call: Call, request: Omit<FileRequest, "path">): Streamed {
  const { directory } = findRunning(call);
  const path = call.query.text("path");
  return new Streamed(request.plain ? TEXT : JSON_TYPE, (output) => sendFile(directory, { ...request, path }, output));
}

export function logs(call: Call): Streamed {
  const running = findRunning(call);
  const request = {
    ...streamRequest(call, false),
    task: call.query.text("task"),
    type: call.query.choice("type", ["stdout", "stderr"]),
    lines: call.query.count("lines"),
    untilDead: call.query.flag("until_dead"),
  };
  return new Streamed(request.plain ? TEXT : JSON_TYPE, (output) => sendLogs(running, request, output));
}

function streamRequest({ query }: Call, followByDefault: boolean): StreamRequest {
  return {
    origin: query.choice("origin", ["start", "end"]),
    offset: query.count("offset") ?? 0,
    follow: query.flag("follow", followByDefault),
    plain: query.flag("plain"),
  };
}
