import type { ServerResponse } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Output } from "../access/stream.ts";
import type { Streamed } from "./route.ts";

export const TEXT = "text/plain; charset=utf-8";
export const JSON_TYPE = "application/json";

const PIECE_LENGTH = 256 * 1024;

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

/** A list may be longer than any string, as each allocation holds its job. So a long one goes out in pieces. */
export async function sendJson(
  response: ServerResponse,
  value: unknown,
  pretty: boolean,
  signal: AbortSignal,
  stalledMs: number,
): Promise<void> {
  const pieces = jsonPieces(value, pretty ? 4 : undefined);
  const first = pieces.next();
  if (first.done) return sendWhole(response, response.statusCode, JSON_TYPE, first.value, stalledMs);
  const send = async (output: Output): Promise<void> => {
    for (let piece: IteratorResult<string, string> = first; !signal.aborted; piece = pieces.next()) {
      await output.write(Buffer.from(piece.value));
      if (piece.done) return;
      await nextTurn();
    }
  };
  await sendStreamed(response, { contentType: JSON_TYPE, send }, signal, stalledMs);
}

/** Returns the last piece. */
function* jsonPieces(value: unknown, indent: number | undefined): Generator<string, string> {
  if (!Array.isArray(value) || value.length === 0) return JSON.stringify(value, null, indent) ?? "";
  let text = "";
  for (const [index, item] of value.entries()) {
    if (text.length > PIECE_LENGTH) {
      yield text;
      text = "";
    }
    text += `${index === 0 ? "[" : ","}${JSON.stringify([item], null, indent).slice(1, indent ? -2 : -1)}`;
  }
  return `${text}${indent ? "\n" : ""}]`;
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
