import type { IncomingMessage, ServerResponse } from "node:http";
import { AccessError } from "../model/access-error.ts";
import type { Blocking, Indexed } from "../ports/workloads.ts";
import { checked, readBody, readJson } from "./body.ts";
import type { ApiLimits } from "./limits.ts";
import type { Request } from "./route.ts";
import type { Match } from "./router.ts";

const WAIT_MS = { usual: 300_000, longest: 600_000 } as const;

export function requestOf(
  { id, innerId, query }: Match,
  request: IncomingMessage,
  response: ServerResponse,
  limits: ApiLimits,
  signal: AbortSignal,
): Request {
  return {
    ...{ id, innerId, query, signal },
    body: async (schema) => checked(schema, await readJson(request, response, limits), "request body"),
    bytes: async (bodyBytes) => readBody(request, response, { ...limits, bodyBytes }),
    setHeader: (name, value) => void response.setHeader(name, value),
    setStatus(status) {
      response.statusCode = status;
    },
  };
}

/** Those that any route may be sent. */
export function checkParameters({ query, route }: Match, ownRegion: string): void {
  const region = query.text("region", ownRegion);
  if (region !== ownRegion)
    throw new AccessError(400, `No path to region "${region}": this agent is in "${ownRegion}"`);
  if (query.text("filter") && !route.filters)
    throw new AccessError(400, "cgwarden does not support filter expressions on this route");
}

export function blockingOf({ query, signal }: Request): Blocking & { readonly waitMs: number } {
  const waitMs = Math.min(WAIT_MS.longest, query.milliseconds("wait") || WAIT_MS.usual);
  return { afterIndex: query.count("index") ?? 0, waitMs, signal };
}

export function sendIndex(call: Request, index: number): void {
  call.setHeader("X-Nomad-Index", String(index));
  call.setHeader("X-Nomad-KnownLeader", "true");
  call.setHeader("X-Nomad-LastContact", "0");
}

/** Makes a read that blocks as the request says, and sends its index. */
export async function readBlocking<T>(call: Request, read: (blocking: Blocking) => Promise<Indexed<T>>): Promise<T> {
  const { value, index } = await read(blockingOf(call));
  sendIndex(call, index);
  return value;
}
