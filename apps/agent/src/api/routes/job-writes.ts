import { admitJob, type Job, JobError } from "@cgwarden/jobspec";
import {
  boolean,
  integer,
  looseObject,
  minValue,
  nullish,
  number,
  object,
  pipe,
  record,
  string,
  unknown,
} from "valibot";
import { AccessError } from "../../model/access-error.ts";
import { nextLaunchOf, scheduleProblems } from "../../model/batch.ts";
import { wireFailures } from "../../wire/progress.ts";
import { namespaceWarning } from "../job-warnings.ts";
import { JSON_TYPE } from "../reply.ts";
import { type Call, type Route, Streamed } from "../route.ts";
import { jobRef, schedulerOf } from "./lookup.ts";

export const Count = pipe(number(), integer(), minValue(0));
const IndexCheck = { EnforceIndex: nullish(boolean()), JobModifyIndex: nullish(Count, 0) };
const WithJob = { Job: looseObject({}) };
const Registration = object({
  ...WithJob,
  ...IndexCheck,
  PreserveCounts: nullish(boolean()),
  PreserveResources: nullish(boolean()),
  Submission: nullish(
    object({
      Source: nullish(string(), ""),
      Format: nullish(string(), ""),
      VariableFlags: nullish(record(string(), string()), null),
      Variables: nullish(string(), ""),
    }),
  ),
});
const Plan = object({ ...WithJob, Diff: nullish(boolean()) });
const Scaling = object({
  ...IndexCheck,
  Count: nullish(Count),
  Target: object({ Group: string() }),
  Message: nullish(string(), ""),
  Error: nullish(boolean(), false),
  Meta: nullish(record(string(), unknown()), null),
});
const Source = object({ JobHCL: string(), Variables: nullish(string(), ""), Canonicalize: nullish(boolean()) });

export const jobWriteRoutes: readonly Route[] = [
  { method: "PUT", path: "jobs", handle: register },
  { method: "PUT", path: "job/:id", handle: register },
  { method: "DELETE", path: "job/:id", handle: deregister },
  { method: "PUT", path: "job/:id/plan", handle: plan },
  { method: "PUT", path: "job/:id/scale", handle: scale },
  { method: "PUT", path: "validate/job", handle: validate },
  { method: "PUT", path: "jobs/parse", handle: parse },
  { method: "PUT", path: "system/gc", handle: (call) => schedulerOf(call).collectGarbage() },
];

async function register(call: Call): Promise<object> {
  const scheduler = schedulerOf(call);
  const body = await call.body(Registration);
  if (body.PreserveResources) throw new AccessError(400, "cgwarden does not support -preserve-resources");
  const job = await jobOf(call, body.Job);
  const result = await scheduler.register(body.PreserveCounts ? withPresentCounts(call, job) : job, {
    submission: body.Submission?.Source ? body.Submission : undefined,
    enforceIndex: body.EnforceIndex ? body.JobModifyIndex : undefined,
  });
  // A periodic or parameterized job gets no evaluation to tell its index.
  const JobModifyIndex =
    result.JobModifyIndex || (call.agent.state.job({ Namespace: job.Namespace, JobID: job.ID })?.JobModifyIndex ?? 0);
  return { ...written(call, result), JobModifyIndex, Warnings: namespaceWarning(call.agent, job) };
}

async function deregister(call: Call): Promise<object> {
  const options = { purge: call.query.flag("purge"), noShutdownDelay: call.query.flag("no_shutdown_delay") };
  return written(call, await schedulerOf(call).deregister(jobRef(call), options));
}

async function scale(call: Call): Promise<object> {
  const scheduler = schedulerOf(call);
  const body = await call.body(Scaling);
  const note = { group: body.Target.Group, message: body.Message, isError: body.Error, meta: body.Meta };
  if (typeof body.Count !== "number") {
    if (!(body.Message || body.Error || body.Meta))
      throw new AccessError(400, "A scale needs a Count, or a Message to record");
    return written(call, { EvalID: "", ...(await scheduler.noteScaling(jobRef(call), note)) });
  }
  if (body.Error) throw new AccessError(400, "scaling action should not contain count if error is true");
  const result = await scheduler.scale(jobRef(call), {
    ...note,
    count: body.Count,
    enforceIndex: body.EnforceIndex || body.JobModifyIndex > 0 ? body.JobModifyIndex : undefined,
  });
  return written(call, result);
}

async function plan(call: Call): Promise<object> {
  const scheduler = schedulerOf(call);
  const body = await call.body(Plan);
  const job = await jobOf(call, body.Job);
  const { previous, JobModifyIndex, DesiredTGUpdates, FailedTGAllocs } = await scheduler.plan(job);
  const { diffJobs } = await import("../../wire/job-diff.ts");
  return {
    JobModifyIndex,
    Annotations: { DesiredTGUpdates, PreemptedAllocs: null },
    Diff: body.Diff ? diffJobs(previous, job, DesiredTGUpdates) : null,
    FailedTGAllocs: wireFailures(FailedTGAllocs),
    NextPeriodicLaunch: await nextLaunchOf(job),
    Warnings: namespaceWarning(call.agent, job),
  };
}

async function validate(call: Call): Promise<object> {
  const body = await call.body(object(WithJob));
  let problems: string[];
  let Warnings = "";
  try {
    const job = await jobOf(call, body.Job);
    problems = [...(call.agent.scheduler ?? call.agent.runner).refusals(job), ...(await scheduleProblems(job))];
    Warnings = namespaceWarning(call.agent, job);
  } catch (error) {
    if (!(error instanceof JobError)) throw error;
    problems = error.diagnostics.map((diagnostic) => diagnostic.message);
  }
  return {
    DriverConfigValidated: true,
    ValidationErrors: problems.length > 0 ? problems : null,
    Error: problems.join("\n"),
    Warnings,
  };
}

async function parse(call: Call): Promise<Streamed> {
  const { parseApart } = await import("../parse/parse-apart.ts");
  const job = await parseApart(await call.body(Source), call.signal);
  return new Streamed(JSON_TYPE, (output) => output.write(job));
}

/** As in Nomad, a namespace in the URL wins over the job's own. */
async function jobOf(call: Call, written: Readonly<Record<string, unknown>>): Promise<Job> {
  const Namespace = call.query.text("namespace") || written.Namespace;
  const job = await admitJob(
    { ...written, Namespace, Region: written.Region || call.agent.node.Region },
    { features: call.agent.runner.features },
  );
  if (call.id && call.id !== job.ID) {
    throw new AccessError(400, `The job's ID is "${job.ID}", but the URL names "${call.id}"`);
  }
  return job;
}

function withPresentCounts(call: Call, job: Job): Job {
  const present = call.agent.state.job({ Namespace: job.Namespace, JobID: job.ID })?.TaskGroups ?? [];
  const TaskGroups = job.TaskGroups.map((group) => ({
    ...group,
    Count: present.find(({ Name }) => Name === group.Name)?.Count ?? group.Count,
  }));
  return { ...job, TaskGroups };
}

export function written<T extends { readonly Index: number }>(call: Call, result: T): T & { Warnings: string } {
  call.setHeader("X-Nomad-Index", String(result.Index));
  return { ...result, Warnings: "" };
}
