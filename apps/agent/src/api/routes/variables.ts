import * as v from "valibot";
import { AccessError } from "../../model/access-error.ts";
import { messageOf } from "../../model/errors.ts";
import type { VariableItems, VariableRef } from "../../model/variable.ts";
import type { Variables, Written } from "../../ports/variables.ts";
import { readBlocking } from "../request.ts";
import type { ApiContext, Request } from "../route.ts";
import { listBy } from "./list.ts";
import { askTheServers, found } from "./lookup.ts";

/** The Task API gives these handlers a task's view. */
interface VariableCall extends Request {
  readonly agent: Pick<ApiContext, "config"> & { readonly variables?: Variables | undefined };
}

// Not `record`, which drops an item that is named `constructor` and quotes a value that it refuses.
const items = v.custom<VariableItems>(
  (value) =>
    typeof value === "object" &&
    !Array.isArray(value) &&
    Object.values(value ?? {}).every((item) => typeof item === "string"),
  "it must be an object whose values are all strings",
);
const variableBody = v.object({
  Namespace: v.nullish(v.string()),
  Items: v.nullish(items),
  Lock: v.nullish(v.unknown()),
});

export async function listVariables(call: VariableCall): Promise<object[]> {
  const { query } = call;
  const all = await readBlocking(call, (blocking) =>
    variablesOf(call).list(query.text("namespace", "default"), query.text("prefix"), blocking),
  );
  return listBy(call, all, ({ Namespace, Path }) => ({ ID: Path, Namespace }), { order: "id" });
}

export async function readVariable(call: VariableCall): Promise<object> {
  return found(await readBlocking(call, (blocking) => variablesOf(call).read(refOf(call), blocking)), "variable");
}

export async function putVariable(call: VariableCall): Promise<object | undefined> {
  const { Namespace, Items, Lock } = await call.body(variableBody).catch(withoutQuotes);
  if (Lock || ["lock-acquire", "lock-release", "lock-renew"].some((name) => call.query.has(name)))
    throw new AccessError(501, "cgwarden does not support locks on variables. Use check-and-set, with ?cas=INDEX");
  const ref = { ...refOf(call), ...(Namespace && { Namespace }) };
  return outcome(call, await variablesOf(call).put(ref, Items ?? {}, call.query.count("cas")));
}

export async function deleteVariable(call: VariableCall): Promise<object | undefined> {
  return outcome(call, await variablesOf(call).delete(refOf(call), call.query.count("cas")));
}

function variablesOf(call: VariableCall): Variables {
  return call.agent.variables ?? askTheServers(call);
}

/** The parser's message quotes the body, and a refusal may be logged. */
function withoutQuotes(error: unknown): never {
  if (!/not valid JSON|Expected Object/.test(messageOf(error))) throw error;
  throw new AccessError(400, 'The request body must be JSON, such as {"Items": {"key": "value"}}');
}

function refOf({ id, query }: Request): VariableRef {
  if (!id) throw new AccessError(400, "missing variable path");
  return { Namespace: query.text("namespace", "default"), Path: id };
}

function outcome(call: Request, { index, variable, conflict }: Written): object | undefined {
  call.setHeader("X-Nomad-Index", String(conflict?.ModifyIndex ?? index));
  call.setStatus(conflict ? 409 : variable ? 200 : 204);
  return conflict ?? variable;
}
