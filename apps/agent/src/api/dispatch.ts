import type { IncomingMessage, ServerResponse } from "node:http";
import { JobError } from "@cgwarden/jobspec";
import { AccessError, statusOf } from "../model/access-error.ts";
import { messageOf, NotFoundError } from "../model/errors.ts";
import type { SchedulerState } from "../ports/scheduler.ts";
import { type Gate, offeredToken } from "./guard/gate.ts";
import type { UnauthenticatedSockets } from "./guard/unauthenticated.ts";
import type { ApiLimits } from "./limits.ts";
import { sendJson, sendStreamed, sendWhole, TEXT } from "./reply.ts";
import { blockingOf, checkParameters, requestOf, sendIndex } from "./request.ts";
import { type ApiContext, type Call, Direct, type Route, Streamed } from "./route.ts";
import { type Match, matchRoute } from "./router.ts";
import { catalogOf } from "./routes/lookup.ts";

export interface Serving {
  readonly agent: ApiContext;
  readonly gate: Gate;
  readonly unauthenticated: UnauthenticatedSockets;
  readonly limits: ApiLimits;
  /** This listener is open to the network for migrating data, and for nothing else. */
  readonly isForDataOnly?: boolean;
}

/** Answers one request. It never rejects. */
export async function dispatch(serving: Serving, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { agent, limits } = serving;
  const gone = new AbortController();
  response.once("close", () => response.writableFinished || gone.abort());
  try {
    const match = await admit(serving, request);
    if (request.destroyed) return;
    const { route, query } = match;
    const call: Call = { ...requestOf(match, request, response, limits, gone.signal), agent };
    if (route.watches) await awaitIndex(call, route.watches);
    if (gone.signal.aborted) return;
    const result = await route.handle(call);
    if (result instanceof Direct) return await result.send(request, response);
    if (result instanceof Streamed) return await sendStreamed(response, result, gone.signal, limits.stalledReaderMs);
    await sendJson(response, result, query.flag("pretty"), gone.signal, limits.stalledReaderMs);
  } catch (error) {
    if (gone.signal.aborted && error === gone.signal.reason) return;
    const status = reportFailure(serving, request, error);
    // A stream that is cut off tells its reader more than one that seems whole.
    if (response.headersSent) return void response.destroy();
    if (status === 403 && triesNodeFirst(serving, request)) return void response.destroy();
    if (status === 403 && !serving.isForDataOnly)
      for (const header of Object.entries(serving.gate.hint(request))) response.setHeader(...header);
    if (status === 408) response.setHeader("Connection", "close");
    sendWhole(response, status, TEXT, messageOf(error), limits.stalledReaderMs);
  }
}

export async function admit(serving: Serving, request: IncomingMessage): Promise<Match> {
  const { agent, gate, unauthenticated } = serving;
  const match = matchRoute(request.method ?? "", request.url ?? "");
  const isSuccessor =
    match.route.audience === "successors" && (await agent.mayFetchData?.(match.id, offeredToken(request) ?? ""));
  if (!isSuccessor && serving.isForDataOnly)
    throw new AccessError(
      403,
      "Permission denied: this address serves only migrating data, to the node that it is for",
    );
  if (!isSuccessor) await gate.admit(request, match.route.audience);
  if (match.route.audience !== "anyone" && match.route.audience !== "visitors") unauthenticated.welcome(request.socket);
  checkParameters(match, agent.node.Region);
  return match;
}

/** For files and logs Nomad's CLI tries a node's address first, and turns to the servers only if that gives no answer. */
function triesNodeFirst({ agent }: Serving, { url = "", headers }: IncomingMessage): boolean {
  return !agent.scheduler && url.startsWith("/v1/client/fs/") && /^Go-http-client/.test(headers["user-agent"] ?? "");
}

/** Logs a failed request and returns its status. */
export function reportFailure(
  { agent }: { agent: Pick<ApiContext, "log"> },
  request: IncomingMessage,
  error: unknown,
): number {
  const status = error instanceof NotFoundError ? 404 : error instanceof JobError ? 400 : statusOf(error);
  const fields = { method: request.method, path: request.url?.split("?")[0], status, error: messageOf(error) };
  if (status === 500) agent.log.error("request failed", fields);
  else agent.log.debug("request refused", fields);
  return status;
}

async function awaitIndex(call: Call, watched: NonNullable<Route["watches"]>): Promise<void> {
  const state: Pick<SchedulerState, "index" | "changed"> =
    typeof watched === "function" ? watched(call) : watched === "services" ? catalogOf(call) : call.agent.state;
  const topic = typeof watched === "function" || watched === "services" || watched === "anything" ? undefined : watched;
  const { afterIndex: index, waitMs } = blockingOf(call);
  if (state.index(topic) <= index) {
    const over = new AbortController();
    const end = (): void => over.abort();
    const timer = setTimeout(end, waitMs);
    call.signal.addEventListener("abort", end);
    await state.changed(index, over.signal, topic);
    clearTimeout(timer);
  }
  sendIndex(call, state.index(topic));
}
