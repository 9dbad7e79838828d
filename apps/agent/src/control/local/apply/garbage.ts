import type { PlacedAllocation, Stamped } from "../../../model/scheduler-records.ts";
import { newestFirst } from "../../../model/scheduler-records.ts";
import type { JobHead, TableName, Tables } from "../state/tables.ts";
import { versionsOf } from "../state/view.ts";
import { isOpen } from "./evaluations.ts";

/** Whoever watches a job end has this long to read about it. */
export const GRACE_MS = 60_000;
const FINISHED_JOB_AGE_MS = 4 * 3_600_000;
/** Finished jobs and their allocations, counted together. */
const FINISHED_RECORDS_KEPT = 500;
const HISTORY_KEPT = 10;
const VERSIONS_KEPT = 6;
/** Keeps each turn of the event loop short. */
export const REMOVALS_PER_WRITE = 100;

/** The finished jobs that go now. With `everything`, age and number do not matter. */
export function expiredJobs(tables: Tables, nowMs: number, everything: boolean): JobHead[] {
  const finished = [...tables.all.jobs.values()].filter(({ finishedAtMs }) => finishedAtMs !== undefined);
  const ageMs = (head: JobHead): number => nowMs - (head.finishedAtMs ?? nowMs);
  let records = 0;
  return finished
    .sort((a, b) => ageMs(a) - ageMs(b))
    .filter((head) => {
      if (everything) return true;
      if (!head.purged) records += 1 + tables.of(head).allocations.size;
      if (ageMs(head) < GRACE_MS) return false;
      return head.purged || records > FINISHED_RECORDS_KEPT || ageMs(head) >= FINISHED_JOB_AGE_MS;
    });
}

/** Removes expired jobs until one write is full, and returns whether it was. */
export function removeSomeJobs(tables: Tables, nowMs: number, everything: boolean): boolean {
  const editsBefore = tables.edits.length;
  return expiredJobs(tables, nowMs, everything).some((head) => {
    removeJob(tables, head);
    return tables.edits.length - editsBefore >= REMOVALS_PER_WRITE;
  });
}

/** Removes every record of a job, unless an allocation of it still has a folder. */
function removeJob(tables: Tables, head: JobHead): void {
  const rows = tables.of(head);
  if ([...rows.allocations.values()].some(({ collected }) => !collected)) return;
  for (const table of Object.keys(rows) as TableName[]) {
    for (const row of [...rows[table].values()]) tables.remove(table, row);
  }
}

/** Removes a job's old history. A slot's holder stays, as it says that the slot is done. */
export function trimJob(tables: Tables, head: JobHead, nowMs: number, everything: boolean): void {
  const rows = tables.of(head);
  const old = (row: Stamped): boolean => everything || nowMs - row.modifiedAtMs >= GRACE_MS;
  const gone = [...rows.allocations.values()].filter((row) => row.collected && row.DesiredStatus !== "run" && old(row));
  for (const allocation of gone) tables.remove("allocations", allocation);
  if (gone.length > 0) tables.put("jobs", { ...head, forgotten: tally(tables, head, gone) });

  const kept = everything ? 1 : HISTORY_KEPT;
  for (const evaluation of newestFirst(rows.evaluations.values()).slice(kept)) {
    if (!isOpen(evaluation) && old(evaluation)) tables.remove("evaluations", evaluation);
  }
  for (const deployment of newestFirst(rows.deployments.values()).slice(kept)) {
    if (old(deployment)) tables.remove("deployments", deployment);
  }
  if (rows.versions.size === 1) return;
  const versions = versionsOf(tables, head).map(({ job }) => job);
  const inUse = [...rows.allocations.values()].map(({ Job }) => Job);
  const needed = [...versions.slice(0, VERSIONS_KEPT), versions.find(({ Stable }) => Stable), ...inUse];
  const rollout = [...rows.deployments.values()].find(({ JobModifyIndex }) => JobModifyIndex === head.current);
  const priors = Object.values(rollout?.TaskGroups ?? {}).map(({ priorVersion }) => priorVersion);
  const keys = new Set([...needed.map((job) => job?.JobModifyIndex), ...priors]);
  for (const version of [...rows.versions.values()]) {
    if (!keys.has(version.job.JobModifyIndex)) tables.remove("versions", version);
  }
}

function tally(tables: Tables, head: JobHead, gone: readonly PlacedAllocation[]): JobHead["forgotten"] {
  const { job } = tables.version(head);
  return job.TaskGroups.map(({ Name: group }) => {
    const own = gone.filter(({ TaskGroup, Job }) => TaskGroup === group && Job.CreateIndex === job.CreateIndex);
    const failed = own.filter(({ state }) => state.ClientStatus === "failed").length;
    const { Complete = 0, Failed = 0 } = head.forgotten.find((earlier) => earlier.group === group) ?? {};
    return { group, Complete: Complete + own.length - failed, Failed: Failed + failed };
  });
}
