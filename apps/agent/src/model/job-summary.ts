import type { Job } from "@cgwarden/jobspec";
import type { GroupSummary, JobSummary, PlacedAllocation } from "./scheduler-records.ts";

/** What a summary shows besides the allocations at hand. */
interface Uncounted {
  readonly ModifyIndex: number;
  /** By group, how many wait to be placed. */
  readonly queued: Readonly<Record<string, number>>;
  /** The ended allocations that have been collected. */
  readonly forgotten: readonly { readonly group: string; readonly Complete: number; readonly Failed: number }[];
}

const COLUMNS = { pending: "Starting", running: "Running", complete: "Complete", failed: "Failed" } as const;

export function countAllocations(job: Job, allocations: Iterable<PlacedAllocation>, head: Uncounted): JobSummary {
  const groups = new Map<string, Record<keyof GroupSummary, number>>();
  const queued = new Map(Object.entries(head.queued));
  for (const { Name } of job.TaskGroups) {
    const { Complete = 0, Failed = 0 } = head.forgotten.find(({ group }) => group === Name) ?? {};
    groups.set(Name, { Queued: queued.get(Name) ?? 0, Starting: 0, Running: 0, Complete, Failed, Lost: 0, Unknown: 0 });
  }
  let { ModifyIndex } = head;
  for (const allocation of allocations) {
    const counts = groups.get(allocation.TaskGroup);
    if (!counts || allocation.Job.CreateIndex !== job.CreateIndex) continue;
    counts[COLUMNS[allocation.state.ClientStatus]]++;
    ModifyIndex = Math.max(ModifyIndex, allocation.ModifyIndex);
  }
  const { Namespace, ID: JobID } = job;
  return { Namespace, JobID, Summary: Object.fromEntries(groups), CreateIndex: job.CreateIndex, ModifyIndex };
}
