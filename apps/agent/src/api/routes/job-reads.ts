import type { Job } from "@cgwarden/jobspec";
import type { Deployment, PlacedAllocation } from "../../model/scheduler-records.ts";
import { allocationStub } from "../../wire/allocation.ts";
import { jobStub, scaleStatus, wireSummary } from "../../wire/job.ts";
import { wireDeployment, wireEvaluation } from "../../wire/progress.ts";
import type { Call, Route } from "../route.ts";
import { list } from "./list.ts";
import { findJob, found, jobRef } from "./lookup.ts";

export const jobReadRoutes: readonly Route[] = [
  { method: "GET", path: "jobs", watches: "jobs", filters: true, handle: listJobs },
  { method: "GET", path: "job/:id", watches: "jobs", handle: findJob },
  {
    method: "GET",
    path: "job/:id/summary",
    watches: "jobs",
    handle: (call) => wireSummary(found(call.agent.state.summary(jobRef(call)), "job")),
  },
  { method: "GET", path: "job/:id/versions", watches: "jobs", handle: listVersions },
  { method: "GET", path: "job/:id/submission", watches: "jobs", handle: readSubmission },
  {
    method: "GET",
    path: "job/:id/scale",
    watches: "anything",
    handle: (call) => scaleStatus(findJob(call), allocationsOf(call), call.agent.state.scalingEvents(jobRef(call))),
  },
  {
    method: "GET",
    path: "job/:id/allocations",
    watches: "allocations",
    handle: (call) => allocationsOf(call).map((allocation) => allocationStub(allocation, call.agent.node)),
  },
  {
    method: "GET",
    path: "job/:id/evaluations",
    watches: "evaluations",
    handle(call) {
      const evaluations = call.agent.state.evaluations(jobRef(call));
      return evaluations.filter(isOfThisJob(call, (evaluation) => evaluation.JobModifyIndex)).map(wireEvaluation);
    },
  },
  {
    method: "GET",
    path: "job/:id/deployments",
    watches: "deployments",
    handle: (call) => deploymentsOf(call).map(wireDeployment),
  },
  {
    method: "GET",
    path: "job/:id/deployment",
    watches: "deployments",
    handle: (call) => deploymentsOf(call).slice(0, 1).map(wireDeployment)[0] ?? null,
  },
];

async function listJobs(call: Call): Promise<object[]> {
  const { state } = call.agent;
  return (await list(call, state.jobs(), { order: "id" })).map((job) =>
    jobStub(job, state.summary({ Namespace: job.Namespace, JobID: job.ID })),
  );
}

async function listVersions(call: Call): Promise<{ Versions: Job[]; Diffs: object[] | null }> {
  findJob(call);
  const Versions = call.agent.state.versions(jobRef(call)).map((version) => version.job);
  if (!call.query.flag("diffs")) return { Versions, Diffs: null };
  const { diffJobs } = await import("../../wire/job-diff.ts");
  const tag = call.query.text("diff_tag");
  if (tag) found(undefined, `tag "${tag}"`);
  const number = call.query.count("diff_version");
  if (number !== undefined) {
    const base = found(
      Versions.find(({ Version }) => Version === number),
      `version ${number}`,
    );
    return { Versions, Diffs: Versions.map((job) => diffJobs(base, job)) };
  }
  return { Versions, Diffs: Versions.slice(0, -1).map((job, place) => diffJobs(Versions[place + 1], job)) };
}

function readSubmission(call: Call): object {
  const wanted = call.query.count("version") ?? findJob(call).Version;
  const version = call.agent.state.versions(jobRef(call)).find(({ job }) => job.Version === wanted);
  return { ...found(version?.submission, "job source"), ...jobRef(call), Version: wanted };
}

function allocationsOf(call: Call): PlacedAllocation[] {
  return call.agent.state.allocations(jobRef(call)).filter(isOfThisJob(call, ({ Job }) => Job.CreateIndex));
}

function deploymentsOf(call: Call): Deployment[] {
  return call.agent.state.deployments(jobRef(call)).filter(isOfThisJob(call, (one) => one.JobCreateIndex));
}

/** Without `all`, what a purged job of the same name has left is not shown. */
function isOfThisJob<T>(call: Call, indexOf: (item: T) => number): (item: T) => boolean {
  const since = call.query.flag("all") ? 0 : (call.agent.state.job(jobRef(call))?.CreateIndex ?? 0);
  return (item) => indexOf(item) >= since;
}
