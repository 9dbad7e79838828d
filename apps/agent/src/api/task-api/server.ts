import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { AccessError } from "../../model/access-error.ts";
import { messageOf } from "../../model/errors.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { Scheduling } from "../../ports/control-plane.ts";
import { builtin } from "../../util/builtin.ts";
import { reportFailure } from "../dispatch.ts";
import { offeredToken } from "../guard/gate.ts";
import { API_LIMITS } from "../limits.ts";
import { sendJson, sendWhole, TEXT } from "../reply.ts";
import { checkParameters, requestOf } from "../request.ts";
import { matchRoute } from "../router.ts";
import { handleForTask } from "./routes.ts";

export interface TaskApiContext extends Pick<NodeContext, "config" | "log" | "problem"> {
  /** Sockets are restored before the control plane is at work. */
  readonly scheduling: Promise<Scheduling>;
}

/** So that no task can use up the agent's descriptors or memory. */
const CONNECTIONS = 100;
const LIMITS = { ...API_LIMITS, bodyBytes: 512 * 1024 };

/** Serves one task's socket. Returns what closes it. */
export async function serveTaskApi(path: string, context: TaskApiContext): Promise<() => Promise<void>> {
  const options = { headersTimeout: LIMITS.headersMs, keepAliveTimeout: LIMITS.idleConnectionMs };
  const server = builtin("node:http").createServer(
    options,
    (request, response) => void answer(context, request, response),
  );
  server.maxConnections = CONNECTIONS;
  await once(server.listen(path), "listening");
  server.unref().on("error", ({ message: error }) => context.log.error("cannot accept a task's connection", { error }));
  return async () => {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  };
}

async function answer(context: TaskApiContext, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const gone = new AbortController();
  response.once("close", () => response.writableFinished || gone.abort());
  try {
    const token = offeredToken(request);
    if (!token) throw new AccessError(401, "Unauthorized: send the task's identity, as Authorization: Bearer TOKEN");
    const scheduling = await context.scheduling;
    const view = await scheduling.viewOf(token, gone.signal);
    const match = matchRoute(request.method ?? "", request.url ?? "");
    checkParameters(match, context.config.region);
    const call = requestOf(match, request, response, LIMITS, gone.signal);
    const agent = { ...context, ...view, signingKeys: scheduling.signingKeys };
    const result = await handleForTask(match.route, { ...call, agent });
    await sendJson(response, result, match.query.flag("pretty"), gone.signal, LIMITS.stalledReaderMs);
  } catch (error) {
    if (gone.signal.aborted || response.headersSent) return void response.destroy();
    sendWhole(
      response,
      reportFailure({ agent: context }, request, error),
      TEXT,
      messageOf(error),
      LIMITS.stalledReaderMs,
    );
  }
}
