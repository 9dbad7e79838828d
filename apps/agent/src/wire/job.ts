import type { Job } from "@cgwarden/jobspec";
import { parameterizedOf } from "@cgwarden/jobspec/internal";
import type { JobSummary, PlacedAllocation, ScalingEvent } from "../model/scheduler-records.ts";
import { toWireTime } from "./tasks.ts";

export interface JobStub extends Pick<Job, (typeof STUB_FIELDS)[number]> {
  readonly Periodic: boolean;
  readonly ParameterizedJob: boolean;
  readonly JobSummary: JobSummary | null;
}

const STUB_FIELDS = [
  "ID",
  "ParentID",
  "Name",
  "Namespace",
  "Datacenters",
  "NodePool",
  "Type",
  "Priority",
  "Stop",
  "Status",
  "StatusDescription",
  "Meta",
  "CreateIndex",
  "ModifyIndex",
  "JobModifyIndex",
  "SubmitTime",
] as const;

export function jobStub(job: Job, summary: JobSummary | undefined): object {
  return {
    ...Object.fromEntries(STUB_FIELDS.map((field) => [field, job[field]])),
    Periodic: Boolean(job.Periodic),
    ParameterizedJob: Boolean(parameterizedOf(job)),
    JobSummary: summary ? wireSummary(summary) : null,
  };
}

export function wireSummary(summary: JobSummary): object {
  return { Children: { Pending: 0, Running: 0, Dead: 0 }, ...summary };
}

export function scaleStatus(
  job: Job,
  allocations: readonly PlacedAllocation[],
  events: readonly ScalingEvent[],
): object {
  const groups = job.TaskGroups.map((group) => {
    const states = allocations
      .filter((allocation) => allocation.TaskGroup === group.Name && allocation.DesiredStatus === "run")
      .map((allocation) => allocation.state)
      .filter((state) => state.ClientStatus === "pending" || state.ClientStatus === "running");
    const status = {
      Desired: group.Count,
      Placed: states.length,
      Running: states.filter((state) => state.ClientStatus === "running").length,
      Healthy: states.filter((state) => state.health?.healthy === true).length,
      Unhealthy: states.filter((state) => state.health?.healthy === false).length,
      Events: events
        .filter((event) => event.group === group.Name)
        .map(({ group: _, atMs, ...event }) => ({ Error: false, ...event, Time: toWireTime(atMs) })),
    };
    return [group.Name, status];
  });
  return {
    JobID: job.ID,
    Namespace: job.Namespace,
    JobCreateIndex: job.CreateIndex,
    JobModifyIndex: job.JobModifyIndex,
    JobStopped: job.Stop,
    TaskGroups: Object.fromEntries(groups),
  };
}
