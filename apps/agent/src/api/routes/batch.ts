import { actionsOf } from "@cgwarden/jobspec/internal";
import { base64, integer, nullish, number, object, pipe, record, string } from "valibot";
import { AccessError } from "../../model/access-error.ts";
import { PAYLOAD_LIMIT_BYTES } from "../../model/batch.ts";
import type { DispatchRequest, Launched } from "../../ports/batch.ts";
import type { Call } from "../route.ts";
import { findJob, jobRef, schedulerOf } from "./lookup.ts";

const Dispatch = object({
  JobID: nullish(string(), ""),
  Payload: nullish(pipe(string(), base64("it must be base64")), ""),
  Meta: nullish(record(string(), string()), {}),
  IdPrefixTemplate: nullish(string(), ""),
  Priority: nullish(pipe(number(), integer()), 0),
});

export async function force(call: Call): Promise<Launched> {
  return indexed(call, await schedulerOf(call).batch.force(jobRef(call)));
}

export async function dispatchBody(call: Call): Promise<Launched> {
  return dispatch(call, { payload: await call.bytes(PAYLOAD_LIMIT_BYTES), meta: {} });
}

export async function dispatchJson(call: Call): Promise<Launched> {
  const { JobID, Payload, Meta, IdPrefixTemplate, Priority } = await call.body(Dispatch);
  if (JobID && JobID !== call.id) throw new AccessError(400, `The JobID is "${JobID}", but the URL names "${call.id}"`);
  const payload = Buffer.from(Payload, "base64");
  return dispatch(call, { payload, meta: Meta, idPrefix: IdPrefixTemplate, priority: Priority });
}

async function dispatch(call: Call, request: DispatchRequest): Promise<Launched> {
  const idempotencyToken = call.query.text("idempotency_token");
  return indexed(call, await schedulerOf(call).batch.dispatch(jobRef(call), { ...request, idempotencyToken }));
}

function indexed(call: Call, launched: Launched): Launched {
  call.setHeader("X-Nomad-Index", String(launched.Index));
  return launched;
}

export function listActions(call: Call): object[] {
  return findJob(call).TaskGroups.flatMap(({ Name: TaskGroupName, Tasks }) =>
    Tasks.flatMap((task) => actionsOf(task).map((action) => ({ ...action, TaskName: task.Name, TaskGroupName }))),
  );
}
