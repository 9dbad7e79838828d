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
const NONE = { Starting: 0, Running: 0, Complete: 0, Failed: 0 } as const;

/** Counts of one job's allocations, which can be kept current without looking at them all. */
export class Tally {
  /** Tells the job from a purged one of its name. */
  readonly createIndex: number;
  readonly #groups = new Map<string, Record<keyof typeof NONE, number>>();
  #modifyIndex = 0;

  constructor({ CreateIndex }: Job, allocations: Iterable<PlacedAllocation>) {
    this.createIndex = CreateIndex;
    for (const allocation of allocations) this.add(allocation, 1);
  }

  add(allocation: PlacedAllocation | undefined, sign: 1 | -1): void {
    if (allocation?.Job.CreateIndex !== this.createIndex) return;
    const counts = this.#groups.get(allocation.TaskGroup) ?? { ...NONE };
    counts[COLUMNS[allocation.state.ClientStatus]] += sign;
    this.#groups.set(allocation.TaskGroup, counts);
    this.#modifyIndex = Math.max(this.#modifyIndex, allocation.ModifyIndex);
  }

  summary(job: Job, head: Uncounted): JobSummary {
    const queued = new Map(Object.entries(head.queued));
    const forgotten = new Map(head.forgotten.map((counts) => [counts.group, counts]));
    const groups = job.TaskGroups.map(({ Name }): [string, GroupSummary] => {
      const counts = { Queued: queued.get(Name) ?? 0, ...(this.#groups.get(Name) ?? NONE), Lost: 0, Unknown: 0 };
      counts.Complete += forgotten.get(Name)?.Complete ?? 0;
      counts.Failed += forgotten.get(Name)?.Failed ?? 0;
      return [Name, counts];
    });
    const { Namespace, ID: JobID, CreateIndex } = job;
    const ModifyIndex = Math.max(head.ModifyIndex, this.#modifyIndex);
    return { Namespace, JobID, Summary: Object.fromEntries(groups), CreateIndex, ModifyIndex };
  }
}

export function countAllocations(job: Job, allocations: Iterable<PlacedAllocation>, head: Uncounted): JobSummary {
  return new Tally(job, allocations).summary(job, head);
}
