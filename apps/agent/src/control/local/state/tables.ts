import type { NodeResources } from "../../../model/local-node.ts";
import { type NodeStanding, OPEN_NODE } from "../../../model/node-standing.ts";
import type {
  Deployment,
  Evaluation,
  JobRef,
  JobVersion,
  PlacedAllocation,
  ScalingEvent,
} from "../../../model/scheduler-records.ts";
import { jobKey } from "../../../model/scheduler-records.ts";
import type { JobProgress } from "../../../ports/scheduler.ts";
import { Families, type Kinship } from "../batch/families.ts";
import { allocationDemand, type Demand } from "../plan/demand.ts";
import { hasEnded } from "../plan/plan.ts";
import { Usage } from "../plan/usage.ts";
import { Waiting } from "./waiting.ts";

/** What changes about a job between its versions. It outlives a purge, until the job's leavings are collected. */
export interface JobHead extends JobRef, Kinship {
  /** Its key in the store, where names may be too long. */
  readonly key: string;
  /** The `JobModifyIndex` of the latest version. */
  readonly current: number;
  readonly purged: boolean;
  readonly Status: string;
  readonly ModifyIndex: number;
  readonly progress: JobProgress;
  readonly queued: Readonly<Record<string, number>>;
  /** Allocations whose records are gone, for the summary. */
  readonly forgotten: readonly { readonly group: string; readonly Complete: number; readonly Failed: number }[];
  readonly scaling: readonly ScalingEvent[];
  readonly awaited: readonly Demand[];
  readonly deferred: boolean;
  readonly wakeAtMs?: number | undefined;
  /** Set while the job may be collected. */
  readonly finishedAtMs?: number | undefined;
}

export interface Rows {
  jobs: JobHead;
  versions: JobVersion;
  allocations: PlacedAllocation;
  evaluations: Evaluation;
  deployments: Deployment;
  /** One row, of no job. */
  standing: NodeStanding & typeof STANDING_ID;
}

export const STANDING_ID = { ID: "standing", Namespace: "", JobID: "" } as const;

export type TableName = keyof Rows;
export type RowMaps = { readonly [Name in TableName]: Map<string, Rows[Name]> };

export interface Edit<Name extends TableName = TableName> {
  readonly table: Name;
  readonly key: string;
  readonly job: JobRef;
  readonly before: Rows[Name] | undefined;
  readonly after: Rows[Name] | undefined;
}

function emptyMaps(): RowMaps {
  return {
    jobs: new Map(),
    versions: new Map(),
    allocations: new Map(),
    evaluations: new Map(),
    deployments: new Map(),
    standing: new Map(),
  };
}

const NO_ROWS = emptyMaps();

function identify(row: Rows[TableName]): { key: string; job: JobRef } {
  if ("job" in row)
    return { key: `${row.job.JobModifyIndex}`, job: { Namespace: row.job.Namespace, JobID: row.job.ID } };
  return { key: "key" in row ? row.key : row.ID, job: row };
}

/** Every record, by key and by job, with the sums that planning needs kept current. Edits can be taken back. */
export class Tables {
  readonly all: RowMaps = emptyMaps();
  readonly held: Usage = new Usage();
  readonly wanted: Usage = new Usage();
  /** Ended allocations that still have a folder, oldest first. */
  readonly uncollected: Set<string> = new Set();
  readonly waiting: Waiting<JobHead> = new Waiting();
  readonly families: Families = new Families();
  /** The edits of the open transaction. */
  readonly edits: Edit[] = [];
  index = 1;
  readonly #byJob = new Map<string, RowMaps>();
  readonly #node: NodeResources;

  constructor(node: NodeResources) {
    this.#node = node;
  }

  get standing(): NodeStanding {
    return this.all.standing.get(STANDING_ID.ID) ?? OPEN_NODE;
  }

  setStanding(standing: NodeStanding): void {
    this.put("standing", { ...standing, ...STANDING_ID });
  }

  of(job: JobRef): RowMaps {
    return this.#byJob.get(jobKey(job)) ?? NO_ROWS;
  }

  head(job: JobRef): JobHead | undefined {
    return this.of(job).jobs.values().next().value;
  }

  version(head: JobHead): JobVersion {
    const version = this.all.versions.get(`${head.current}`);
    if (!version) throw new Error(`The job "${head.JobID}" has lost its latest version`);
    return version;
  }

  put<Name extends TableName>(table: Name, row: Rows[Name]): Rows[Name] {
    this.#edit(table, row, row);
    return row;
  }

  remove<Name extends TableName>(table: Name, row: Rows[Name]): void {
    this.#edit(table, row, undefined);
  }

  /** Takes back the edits after the first `count`, and returns them. */
  rollBack(count: number): Edit[] {
    const undone = this.edits.splice(count);
    for (const edit of undone.toReversed()) this.replay({ ...edit, before: edit.after, after: edit.before });
    return undone;
  }

  replay<Name extends TableName>({ table, key, job, before, after }: Edit<Name>): void {
    const name = jobKey(job);
    const own = this.#byJob.get(name) ?? emptyMaps();
    for (const maps of [this.all, own]) {
      if (after) maps[table].set(key, after);
      else maps[table].delete(key);
    }
    if (after || Object.values(own).some((rows) => rows.size > 0)) this.#byJob.set(name, own);
    else this.#byJob.delete(name);

    if (table === "allocations") this.#account(key, before as PlacedAllocation, after as PlacedAllocation);
    if (table !== "jobs") return;
    const head = after as JobHead | undefined;
    this.families.account(before as JobHead | undefined, head);
    if (before) this.waiting.remove(before as JobHead);
    if (head) this.waiting.add(head, this.all.versions.get(`${head.current}`)?.job.Priority ?? 0);
  }

  #edit<Name extends TableName>(table: Name, row: Rows[Name], after: Rows[Name] | undefined): void {
    const { key, job } = identify(row);
    const edit = { table, key, job, before: this.all[table].get(key), after };
    this.edits.push(edit);
    this.replay(edit);
  }

  #account(id: string, before: PlacedAllocation | undefined, after: PlacedAllocation | undefined): void {
    if (after && hasEnded(after) && !after.collected) this.uncollected.add(id);
    else this.uncollected.delete(id);
    if (before && after && !changesDemand(before, after)) return;
    this.#count(before, -1);
    this.#count(after, 1);
  }

  #count(allocation: PlacedAllocation | undefined, sign: 1 | -1): void {
    if (!allocation || hasEnded(allocation)) return;
    const demand = allocationDemand(allocation, this.#node);
    this.held.add(demand, sign);
    if (allocation.DesiredStatus === "run") this.wanted.add(demand, sign);
  }
}

export function changesDemand(before: PlacedAllocation, after: PlacedAllocation): boolean {
  return (
    before.Job !== after.Job || before.DesiredStatus !== after.DesiredStatus || hasEnded(before) !== hasEnded(after)
  );
}
