import type { Stamped } from "../model/scheduler-records.ts";
import { toWireTime } from "./tasks.ts";

export interface WireStamps {
  readonly CreateIndex: number;
  readonly ModifyIndex: number;
  readonly CreateTime: number;
  readonly ModifyTime: number;
}

export function wireStamps(record: Stamped): WireStamps {
  return {
    CreateIndex: record.CreateIndex,
    ModifyIndex: record.ModifyIndex,
    CreateTime: toWireTime(record.createdAtMs),
    ModifyTime: toWireTime(record.modifiedAtMs),
  };
}

export function mapValues<From, To>(
  values: Readonly<Record<string, From>>,
  change: (value: From) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, change(value)]));
}
