import { AccessError } from "../../model/access-error.ts";
import type { TokenView } from "../../ports/variables.ts";
import { readBlocking } from "../request.ts";
import type { ApiContext, Request, Route } from "../route.ts";
import { discovery, keySet } from "../routes/keys.ts";
import { pickInstances } from "../routes/services.ts";
import { deleteVariable, listVariables, putVariable, readVariable } from "../routes/variables.ts";
import { DISCOVERY_PATH, JWKS_PATH } from "../tables/variables.ts";

export interface TaskCall extends Request {
  readonly agent: TokenView & Pick<ApiContext, "config" | "signingKeys" | "problem">;
}

const namespaceOf = ({ query }: Request): string => query.text("namespace", "default");

/** A list of its own, so that a route that the agent's API gains is closed to tasks. */
const HANDLERS: Readonly<Record<string, (call: TaskCall) => unknown>> = {
  "GET vars": listVariables,
  "GET var/:id": readVariable,
  "PUT var/:id": putVariable,
  "DELETE var/:id": deleteVariable,
  "GET services": (call) => readBlocking(call, (blocking) => call.agent.serviceNames(namespaceOf(call), blocking)),
  "GET service/:id": async (call) =>
    pickInstances(
      call,
      await readBlocking(call, (blocking) => call.agent.services(namespaceOf(call), call.id, blocking)),
    ),
  "GET agent/health"({ agent, setStatus }) {
    const problem = agent.problem();
    if (problem !== undefined) setStatus(500);
    return { client: { ok: problem === undefined, message: problem ?? "ok" } };
  },
  [`GET ${JWKS_PATH}`]: keySet,
  [`GET ${DISCOVERY_PATH}`]: discovery,
};

export function handleForTask({ method, path }: Route, call: TaskCall): unknown {
  const handle = HANDLERS[`${method} ${path}`];
  if (handle) return handle(call);
  throw new AccessError(
    403,
    "Permission denied: cgwarden's Task API serves only variables, services, /v1/agent/health and the signing keys",
  );
}
