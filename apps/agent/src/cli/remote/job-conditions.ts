import type { AllocationStub } from "../../wire/allocation.ts";
import type { JobStub } from "../../wire/job.ts";
import type { ApiClient } from "./api-client.ts";
import { ago, printHeading, say, shortId, type ViewOptions } from "./print.ts";
import { stderrTail } from "./stderr-tail.ts";
import { allFailures, type Condition, conditionOf, type Failure, troublesOf } from "./trouble.ts";

/** One request serves any number of jobs. */
export async function withConditions(
  api: ApiClient,
  jobs: readonly JobStub[],
  namespace?: string,
): Promise<(JobStub & { Condition: Condition })[]> {
  const byJob = new Map(jobs.map((job) => [`${job.Namespace} ${job.ID}`, { job, own: [] as AllocationStub[] }]));
  for (const allocation of await api.get<AllocationStub[]>("allocations", namespace ? { namespace } : {})) {
    const found = byJob.get(`${allocation.Namespace} ${allocation.JobID}`);
    // Older ones are a purged namesake's.
    if (found && allocation.CreateIndex >= found.job.CreateIndex) found.own.push(allocation);
  }
  return [...byJob.values()].map(({ job, own }) => ({ ...job, Condition: conditionOf(job, own, Date.now() * 1e6) }));
}

/**
 * For each task in trouble, its latest failure and what it wrote. With none, the same for the `suspects`, which a failed
 * deployment may already have stopped.
 */
export async function printTroubles(
  api: ApiClient,
  allocations: readonly AllocationStub[],
  suspects: readonly AllocationStub[],
  view: ViewOptions,
): Promise<void> {
  const troubles = troublesOf(allocations, Date.now() * 1e6);
  const failures: (Failure & { isLoop?: boolean })[] = troubles.length > 0 ? troubles : allFailures(suspects);
  const shown = new Set<string>();
  for (const { allocation, task, cause, isLoop } of failures) {
    const subject = `Task "${task}" of group "${allocation.TaskGroup}"`;
    if (shown.has(subject)) continue;
    shown.add(subject);
    printHeading(`${subject} ${isLoop ? "is in a crash loop" : "has failed"}`);
    const restarts = allocation.TaskStates?.[task]?.Restarts ?? 0;
    const where = `${shortId(allocation.ID, view)} of version ${allocation.JobVersion}, ${restarts} restart${restarts === 1 ? "" : "s"}`;
    say(`${cause.Type} ${ago(cause.Time)}: ${cause.DisplayMessage} (${where})`);
    process.stdout.write(await stderrTail(api, allocation, task));
  }
}
