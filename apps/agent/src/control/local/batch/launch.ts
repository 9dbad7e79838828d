import { validateJob } from "@cgwarden/jobspec";
import { type Parameterized, parameterizedOf } from "@cgwarden/jobspec/internal";
import { type DispatchedJob, PAYLOAD_LIMIT_BYTES, scheduleOf } from "../../../model/batch.ts";
import { NotFoundError, UserError } from "../../../model/errors.ts";
import type { JobRef } from "../../../model/scheduler-records.ts";
import type { DispatchRequest, Launched } from "../../../ports/batch.ts";
import { wallTime } from "../../../util/steady-clock.ts";
import { evaluate } from "../apply/evaluate.ts";
import type { World } from "../apply/world.ts";
import type { JobHead } from "../state/tables.ts";
import { registeredHead } from "../state/view.ts";
import { addChild, childOf, periodicChild } from "./children.ts";

const LONGEST_ID_PREFIX = 128;

export function dispatch(world: World, ref: JobRef, request: DispatchRequest): Launched {
  const { tables } = world;
  const parent = requireRunning(world, ref);
  const { job } = tables.version(parent);
  const rules = parameterizedOf(job);
  if (!rules) throw new UserError(`Specified job "${job.ID}" is not a parameterized job`);
  checkRequest(request, rules);
  const { payload, meta, idempotencyToken, idPrefix, priority } = request;
  const earlier = idempotencyToken ? tables.families.childWithToken(parent, idempotencyToken) : undefined;
  const repeated = earlier && tables.head(earlier);
  if (repeated) return { ...describe(world, repeated), Index: repeated.ModifyIndex };

  const second = Math.floor(wallTime(world.clock.now()) / 1000);
  const child: DispatchedJob = {
    ...childOf(job, `dispatch-${idPrefix ? `${idPrefix}-` : ""}${second}-${world.newId().slice(-8)}`),
    Dispatched: true,
    DispatchIdempotencyToken: idempotencyToken ?? "",
    Priority: priority || job.Priority,
    Meta: Object.keys(meta).length > 0 ? { ...job.Meta, ...meta } : job.Meta,
    Payload: payload.length > 0 ? Buffer.from(payload).toString("base64") : null,
  };
  const problems = validateJob(child);
  if (problems.length > 0) throw new UserError(problems.map(({ message }) => message).join("\n"));
  return launch(world, parent, child, "job-register");
}

export function force(world: World, ref: JobRef): Launched {
  const parent = requireRunning(world, ref);
  const { job } = world.tables.version(parent);
  if (!job.Periodic) throw new UserError(`can't force launch non-periodic job "${job.ID}"`);
  if (!scheduleOf(job)) {
    const reason = parameterizedOf(job) ? "it is parameterized, so dispatch it" : "its periodic block is not enabled";
    throw new UserError(`can't force launch "${job.ID}": ${reason}`);
  }
  return launch(world, parent, periodicChild(world, job, wallTime(world.clock.now())), "periodic-job");
}

function requireRunning({ tables }: World, ref: JobRef): JobHead {
  const head = registeredHead(tables, ref);
  if (!head) throw new NotFoundError("job not found");
  if (tables.version(head).job.Stop) throw new UserError(`Specified job "${ref.JobID}" is stopped; run it again first`);
  return head;
}

function launch(world: World, parent: JobHead, child: DispatchedJob, trigger: string): Launched {
  const head = addChild(world, parent, child);
  const { ID = "", CreateIndex = 0 } = evaluate(world, head, trigger).evaluation ?? {};
  return { ...describe(world, head), EvalID: ID, EvalCreateIndex: CreateIndex };
}

function describe({ tables }: World, child: JobHead): Launched {
  const { ID, CreateIndex } = tables.version(child).job;
  return { DispatchedJobID: ID, EvalID: "", EvalCreateIndex: 0, JobCreateIndex: CreateIndex, Index: tables.index };
}

/** The messages begin as Nomad's do. */
function checkRequest({ payload: { length }, meta, idPrefix = "" }: DispatchRequest, rules: Parameterized): void {
  if (length === 0 && rules.Payload === "required")
    throw new UserError("Payload is not provided but required by parameterized job");
  if (length > 0 && rules.Payload === "forbidden")
    throw new UserError("Payload provided but forbidden by parameterized job");
  if (length > PAYLOAD_LIMIT_BYTES)
    throw new UserError(`Payload exceeds maximum size; ${length} > ${PAYLOAD_LIMIT_BYTES} bytes`);
  const permitted = new Set([...(rules.MetaRequired ?? []), ...(rules.MetaOptional ?? [])]);
  const unknown = Object.keys(meta).filter((key) => !permitted.has(key));
  if (unknown.length > 0) {
    const known = `The job takes: ${[...permitted].join(", ") || "none"}`;
    throw new UserError(`Dispatch request included unpermitted metadata keys: [${unknown.join(" ")}]. ${known}`);
  }
  const missing = (rules.MetaRequired ?? []).filter((key) => !Object.hasOwn(meta, key));
  if (missing.length > 0) throw new UserError(`Dispatch did not provide required meta keys: [${missing.join(" ")}]`);
  if (idPrefix.length > LONGEST_ID_PREFIX)
    throw new UserError(`The ID prefix is longer than ${LONGEST_ID_PREFIX} characters`);
}
