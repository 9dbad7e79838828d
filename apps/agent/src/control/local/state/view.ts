import type { Job } from "@cgwarden/jobspec";
import type { JobRef, JobVersion } from "../../../model/scheduler-records.ts";
import { newestFirst } from "../../../model/scheduler-records.ts";
import type { SchedulerState, Topic } from "../../../ports/scheduler.ts";
import type { Indexes } from "../../../util/indexes.ts";
import type { Summaries } from "./summaries.ts";
import type { JobHead, RowMaps, Tables } from "./tables.ts";

/** The head of a job that is registered, stopped or not. */
export function registeredHead(tables: Tables, job: JobRef): JobHead | undefined {
  const head = tables.head(job);
  return head?.purged ? undefined : head;
}

function currentJob(tables: Tables, head: JobHead): Job {
  return { ...tables.version(head).job, Status: head.Status, ModifyIndex: head.ModifyIndex };
}

/** Newest first, and none of an earlier job of the same name. */
export function versionsOf(tables: Tables, head: JobHead): JobVersion[] {
  const { CreateIndex } = tables.version(head).job;
  const versions = [...tables.of(head).versions.values()].filter(({ job }) => job.CreateIndex === CreateIndex);
  return versions.sort((a, b) => b.job.Version - a.job.Version);
}

export function createView(tables: Tables, indexes: Indexes<Topic>, summaries: Summaries): SchedulerState {
  const scope = (job?: JobRef): RowMaps => (job ? tables.of(job) : tables.all);
  function read<Result>(job: JobRef, from: (tables: Tables, head: JobHead) => Result): Result | undefined {
    const head = registeredHead(tables, job);
    return head && from(tables, head);
  }
  return {
    index: (topic) => indexes.get(topic),
    changed: (index, signal, topic) => indexes.changed(index, signal, topic),
    jobs: () =>
      newestFirst([...tables.all.jobs.values()].flatMap((head) => (head.purged ? [] : currentJob(tables, head)))),
    job: (job) => read(job, currentJob),
    versions: (job) => read(job, versionsOf) ?? [],
    summary: (job) => read(job, (_tables, head) => summaries.of(head)),
    scalingEvents: (job) => registeredHead(tables, job)?.scaling ?? [],
    allocations: (job) => newestFirst(scope(job).allocations.values()),
    evaluations: (job) => newestFirst(scope(job).evaluations.values()),
    deployments: (job) => newestFirst(scope(job).deployments.values()),
    allocation: (id) => tables.all.allocations.get(id),
    evaluation: (id) => tables.all.evaluations.get(id),
    deployment: (id) => tables.all.deployments.get(id),
    standing: () => tables.standing,
  };
}
