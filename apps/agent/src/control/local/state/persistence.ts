import type { NodeStanding } from "../../../model/node-standing.ts";
import type { Deployment, Evaluation, JobVersion, PlacedAllocation } from "../../../model/scheduler-records.ts";
import type { Change, Store } from "../../../ports/store.ts";
import { type Edit, type JobHead, STANDING_ID, type Tables } from "./tables.ts";

/** An allocation names its job's version by key, so a thousand of them hold one copy. */
type StoredAllocation = Omit<PlacedAllocation, "Job"> & { readonly Job: number };

export function changesOf(edits: readonly Edit[], index: number): Change[] {
  const latest = new Map(edits.map((edit) => [`${edit.table}/${edit.key}`, edit]));
  const changes = [...latest.values()].map(({ table, key, after }): Change => {
    if (table === "standing") return { table: "meta", key, value: after };
    return { table, key, value: after && "Job" in after ? { ...after, Job: after.Job.JobModifyIndex } : after };
  });
  return [...changes, { table: "meta", key: "index", value: index }];
}

export function loadTables(store: Store, tables: Tables): void {
  const oldestFirst = <Row extends { CreateIndex: number }>(rows: unknown[]): Row[] =>
    (rows as Row[]).sort((a, b) => a.CreateIndex - b.CreateIndex);
  for (const version of store.values("versions")) tables.put("versions", version as JobVersion);
  for (const head of store.values("jobs")) tables.put("jobs", head as JobHead);
  for (const stored of oldestFirst<StoredAllocation>(store.values("allocations"))) {
    const Job = tables.all.versions.get(`${stored.Job}`)?.job;
    if (!Job) throw new Error(`The stored allocation ${stored.ID} names a job version that the store lacks`);
    tables.put("allocations", { ...stored, Job });
  }
  for (const row of oldestFirst<Evaluation>(store.values("evaluations"))) tables.put("evaluations", row);
  for (const row of oldestFirst<Deployment>(store.values("deployments"))) tables.put("deployments", row);
  const standing = store.get("meta", STANDING_ID.ID);
  if (standing) tables.setStanding(standing as NodeStanding);
  tables.index = Number(store.get("meta", "index") ?? 1);
  tables.edits.length = 0;
}
