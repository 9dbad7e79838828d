import type { ServerResponse } from "node:http";
import type { Output } from "../access/stream.ts";
import type { Streamed } from "./route.ts";

export const TEXT = "text/plain; charset=utf-8";
export const JSON_TYPE = "application/json";

/** A task chooses what its files hold, so no reply may ever be run as a page. */
const INERT = { "X-Content-Type-Options": "nosniff", "Content-Security-Policy": "sandbox" } as const;

export function sendWhole(
  response: ServerResponse,
  status: number,
  type: string,
  text: string,
  stalledMs: number,
): void {
  const body = Buffer.from(text);
  response.writeHead(status, { ...INERT, "Content-Type": type, "Content-Length": body.length });
  response.end(body);
  if (response.writableLength > 0) response.setTimeout(stalledMs);
}

export async function sendStreamed(
  response: ServerResponse,
  reply: Streamed,
  signal: AbortSignal,
  stalledMs: number,
): Promise<void> {
  const start = (): void => {
    if (!response.headersSent) response.writeHead(200, { ...INERT, "Content-Type": reply.contentType });
  };
  const output: Output = {
    signal,
    async write(payload) {
      if (signal.aborted) return;
      start();
      if (payload.length === 0) response.flushHeaders();
      else if (!response.write(payload)) await drained(response, stalledMs);
    },
  };
  await reply.send(output);
  start();
  response.end();
}

function drained(response: ServerResponse, stalledMs: number): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => response.destroy(), stalledMs);
    const done = (): void => {
      clearTimeout(timer);
      response.off("drain", done).off("close", done);
      resolve();
    };
    response.on("drain", done).on("close", done);
  });
}
