import { type NodeStanding, OPEN_NODE } from "../model/node-standing.ts";
import { toDate } from "./tasks.ts";

/** The fields of a node that tell whether it takes work. */
export interface WireStanding {
  readonly Drain: boolean;
  readonly SchedulingEligibility: "eligible" | "ineligible";
  readonly DrainStrategy: {
    readonly Deadline: number;
    readonly IgnoreSystemJobs: boolean;
    readonly ForceDeadline: Date | null;
    readonly StartedAt: Date | null;
  } | null;
  readonly LastDrain: {
    readonly Status: string;
    readonly Meta: Readonly<Record<string, string>> | null;
    readonly StartedAt: Date | null;
    readonly UpdatedAt: Date | null;
  } | null;
  readonly ModifyIndex: number;
}

export function wireStanding({ isEligible, drain, lastDrain, ModifyIndex }: NodeStanding = OPEN_NODE): WireStanding {
  const StartedAt = toDate(lastDrain?.startedAtMs);
  return {
    Drain: drain !== undefined,
    SchedulingEligibility: isEligible ? "eligible" : "ineligible",
    DrainStrategy: drain
      ? {
          Deadline: drain.Deadline,
          IgnoreSystemJobs: drain.IgnoreSystemJobs,
          ForceDeadline: toDate(drain.Deadline > 0 ? drain.forceAtMs : undefined),
          StartedAt,
        }
      : null,
    LastDrain: lastDrain
      ? { Status: lastDrain.Status, Meta: lastDrain.Meta, StartedAt, UpdatedAt: toDate(lastDrain.updatedAtMs) }
      : null,
    ModifyIndex,
  };
}

export function wireNodeEvents({ events }: NodeStanding = OPEN_NODE): object[] {
  return events.map(({ atMs, ...event }) => ({ ...event, Timestamp: toDate(atMs) }));
}
