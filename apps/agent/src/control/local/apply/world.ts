import { isDeepStrictEqual } from "node:util";
import type { Clock } from "@cgwarden/core";
import type { Resolver } from "@cgwarden/jobspec";
import type { LocalNode } from "../../../model/local-node.ts";
import type { Stamped } from "../../../model/scheduler-records.ts";
import type { ForeignCores } from "../plan/usage.ts";
import type { Rows, Tables } from "../state/tables.ts";

/** What the functions of this folder work on, always inside a transaction. */
export interface World {
  readonly tables: Tables;
  readonly node: LocalNode;
  readonly resolve: Resolver;
  readonly clock: Clock;
  readonly newId: () => string;
  readonly random: () => number;
  readonly rollsOut: boolean;
  readonly startedAtMs: number;
  foreign: ForeignCores;
  draining: boolean;
}

export function stamp({ tables, clock }: World): Stamped {
  const nowMs = clock.now();
  return { CreateIndex: tables.index, ModifyIndex: tables.index, createdAtMs: nowMs, modifiedAtMs: nowMs };
}

export function differs<Row extends object>(row: Row, fields: Partial<Row>): boolean {
  return (Object.keys(fields) as (keyof Row)[]).some((key) => !isDeepStrictEqual(row[key], fields[key]));
}

/** Changes some fields of the record that now has the ID of `row`. If none differs, nothing is written. */
export function amend<Name extends "allocations" | "evaluations" | "deployments">(
  { tables, clock }: World,
  table: Name,
  row: Rows[Name],
  fields: Partial<Rows[Name]>,
): Rows[Name] {
  const present = tables.all[table].get(row.ID) ?? row;
  if (!differs(present, fields)) return present;
  return tables.put(table, { ...present, ...fields, ModifyIndex: tables.index, modifiedAtMs: clock.now() });
}
