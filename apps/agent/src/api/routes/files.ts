import { type FileRequest, listFiles, sendFile, statFile } from "../../access/files.ts";
import { sendLogs } from "../../access/logs.ts";
import type { StreamRequest } from "../../access/stream.ts";
import { JSON_TYPE, TEXT } from "../reply.ts";
import { type Call, type Route, Streamed } from "../route.ts";
import { findRunning } from "./lookup.ts";

const WHOLE: StreamRequest = { origin: "start", offset: 0, follow: false, plain: true };

export const fileRoutes: readonly Route[] = [
  {
    method: "GET",
    path: "client/fs/ls/:id",
    handle: (call) => listFiles(findRunning(call).directory, call.query.text("path", "/")),
  },
  {
    method: "GET",
    path: "client/fs/stat/:id",
    handle: (call) => statFile(findRunning(call).directory, call.query.text("path", "/")),
  },
  { method: "GET", path: "client/fs/cat/:id", handle: (call) => file(call, WHOLE) },
  {
    method: "GET",
    path: "client/fs/readat/:id",
    handle: (call) =>
      file(call, { ...WHOLE, offset: call.query.count("offset") ?? 0, limit: call.query.count("limit") }),
  },
  { method: "GET", path: "client/fs/stream/:id", handle: (call) => file(call, streamRequest(call, true)) },
  { method: "GET", path: "client/fs/logs/:id", handle: logs },
];

function file(call: Call, request: Omit<FileRequest, "path">): Streamed {
  const { directory } = findRunning(call);
  const path = call.query.text("path");
  return new Streamed(request.plain ? TEXT : JSON_TYPE, (output) => sendFile(directory, { ...request, path }, output));
}

function logs(call: Call): Streamed {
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
