import { parse } from "regexparam";
import { AccessError } from "../model/access-error.ts";
import type { Row } from "./on-demand.ts";
import { Query } from "./query.ts";
import type { Route } from "./route.ts";
import { agentRoutes } from "./routes/agent.ts";
import { allocationRoutes } from "./routes/allocations.ts";
import { jobReadRoutes } from "./routes/job-reads.ts";
import { jobWriteRoutes } from "./routes/job-writes.ts";
import { nodeRoutes } from "./routes/node.ts";
import { progressRoutes } from "./routes/progress.ts";
import { serviceRoutes } from "./routes/services.ts";
import { snapshotRoute } from "./routes/snapshot.ts";
import { taskRoutes } from "./routes/tasks.ts";
import { batchRoutes } from "./tables/batch.ts";
import { fileRoutes } from "./tables/files.ts";
import { operationRoutes } from "./tables/operations.ts";
import { pageRoutes } from "./tables/page.ts";
import { stateRoutes } from "./tables/state.ts";
import { variableRoutes } from "./tables/variables.ts";
import { watchingRoutes } from "./tables/watching.ts";

export interface Match {
  readonly route: Route;
  readonly id: string;
  readonly innerId: string;
  readonly query: Query;
}

/** Nomad's, whether or not we serve them. */
const JOB_ENDINGS = `action actions allocations deployment deployments dispatch dispatch/payload evaluate evaluations
  periodic/force plan revert scale services stable submission summary tag versions`;

const TABLE = [
  batchRoutes,
  stateRoutes,
  jobWriteRoutes,
  jobReadRoutes,
  progressRoutes,
  operationRoutes,
  allocationRoutes,
  serviceRoutes,
  variableRoutes,
  taskRoutes,
  fileRoutes,
  [snapshotRoute],
  nodeRoutes,
  agentRoutes,
  watchingRoutes,
  pageRoutes,
].flatMap((routes) => routes.map((route: Row) => ({ route, pattern: patternOf(route.path) })));

/** As in Nomad, a job's ID and a variable's path may hold slashes, and a route is known by its ending. */
function patternOf(path: string): RegExp {
  if (path === "/ui/*") return /^\/ui(?:\/.*)?$/;
  if (path === "var/:id") return /^\/v1\/var\/(.*)$/;
  const [, ending] = /^job\/:id(.*)/.exec(path) ?? [];
  if (ending === undefined) return parse(path.startsWith("/") ? path : `/v1/${path}`).pattern;
  return new RegExp(`^/v1/job/(.*[^/])${ending || `(?<!^/v1/job/.+/(?:${JOB_ENDINGS.replace(/\s+/g, "|")}))`}/?$`);
}

/** A request that fits no route gets one that refuses it, so that only those who are let in learn why. */
export function matchRoute(method: string, url: string): Match {
  const [, path = "", search = ""] = /^([^?]*)(.*)$/s.exec(url) ?? [];
  const query = new Query(search);
  const refuse = (status: number, message: string): Match => {
    const handle = (): never => {
      throw new AccessError(status, message);
    };
    return { route: { method: "GET", path, handle }, id: "", innerId: "", query };
  };
  const candidates = TABLE.filter(({ route, pattern }) => pattern.test(path) && (route.when?.(query) ?? true));
  const found = candidates.find(({ route }) => route.method === (method === "POST" ? "PUT" : method));
  if (!found) {
    const methods = [...new Set(candidates.map(({ route }) => route.method))].join(" or ");
    if (methods) return refuse(405, `${path} takes ${methods}, not ${method}`);
    return refuse(path.startsWith("/v1/") ? 501 : 404, `cgwarden does not support ${method} ${path}`);
  }
  try {
    const [, id = "", innerId = ""] = found.pattern.exec(path) ?? [];
    return { route: found.route, id: decodeURIComponent(id), innerId: decodeURIComponent(innerId), query };
  } catch {
    return refuse(400, `${path} has a malformed % escape`);
  }
}
