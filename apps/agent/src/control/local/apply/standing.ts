import { UserError } from "../../../model/errors.ts";
import type { Drain, NodeEvent, NodeStanding } from "../../../model/node-standing.ts";
import { groupOf } from "../../../model/placed-task.ts";
import { jobKey, type PlacedAllocation } from "../../../model/scheduler-records.ts";
import { toMilliseconds } from "../../../model/units.ts";
import type { DrainRequest } from "../../../ports/scheduler.ts";
import { hasEnded, STOP_REASONS } from "../plan/plan.ts";
import type { JobHead } from "../state/tables.ts";
import { evaluate } from "./evaluate.ts";
import { amend, type World } from "./world.ts";

const EVENTS_KEPT = 10;

function change(world: World, fields: Partial<NodeStanding>, Subsystem: NodeEvent["Subsystem"], Message: string): void {
  const { tables, clock } = world;
  const events = [...tables.standing.events, { Subsystem, Message, atMs: clock.now() }].slice(-EVENTS_KEPT);
  tables.setStanding({ ...tables.standing, ...fields, events, ModifyIndex: tables.index });
}

/** Like the other requests here, it returns the IDs of the evaluations that it made. */
export function setEligibility(world: World, isEligible: boolean): string[] {
  const { standing } = world.tables;
  if (isEligible && standing.drain) {
    throw new UserError("can not set node's scheduling eligibility to eligible while it is draining");
  }
  if (isEligible === standing.isEligible) return [];
  const message = `Node marked as ${isEligible ? "eligible" : "ineligible"} for scheduling`;
  change(world, { isEligible, eligibleSinceMs: world.clock.now() }, "Cluster", message);
  return isEligible ? evaluateAll(world) : [];
}

/** Room goes by priority, then by age. */
export function evaluateAll(world: World): string[] {
  const { tables } = world;
  const priority = (head: JobHead): number => tables.version(head).job.Priority;
  return [...tables.all.jobs.values()]
    .filter(({ finishedAtMs }) => finishedAtMs === undefined)
    .sort((a, b) => priority(b) - priority(a) || a.current - b.current)
    .flatMap((each) => {
      const head = tables.head(each) ?? each;
      return evaluate(world, head, head.progress.blocked.length > 0 ? "node-update" : undefined).evaluation?.ID ?? [];
    });
}

export function setDrain(world: World, { spec, markEligible, meta }: DrainRequest): string[] {
  const { drain, lastDrain } = world.tables.standing;
  const nowMs = world.clock.now();
  const earlier = drain && lastDrain;
  const record = {
    startedAtMs: earlier?.startedAtMs ?? nowMs,
    updatedAtMs: nowMs,
    Meta: meta && Object.keys(meta).length > 0 ? meta : (earlier?.Meta ?? null),
  };
  if (!spec) {
    const fields = { drain: undefined, lastDrain: { ...record, Status: "canceled" } } as const;
    if (drain) change(world, fields, "Drain", "Node drain disabled");
    return markEligible ? setEligibility(world, true) : [];
  }
  const forceAtMs = spec.Deadline === 0 ? undefined : nowMs + Math.max(0, toMilliseconds(spec.Deadline));
  const fields = { drain: { ...spec, forceAtMs }, lastDrain: { ...record, Status: "draining" } } as const;
  change(world, { ...fields, isEligible: false }, "Drain", `Node drain strategy ${drain ? "updated" : "set"}`);
  return advanceDrain(world);
}

/** Stops the allocations whose turn has come, and ends the drain once the last has ended. */
export function advanceDrain(world: World): string[] {
  const { tables, clock } = world;
  const { drain, lastDrain } = tables.standing;
  if (!drain || !lastDrain) return [];
  const left = [...tables.all.allocations.values()].filter(
    (each) => !hasEnded(each) && !(drain.IgnoreSystemJobs && each.Job.Type === "system"),
  );
  if (left.length === 0) {
    const done = { ...lastDrain, Status: "complete", updatedAtMs: clock.now() } as const;
    change(world, { drain: undefined, lastDrain: done }, "Drain", "Node drain complete");
    return [];
  }
  const due = nextToStop(drain, left, clock.now()).filter(({ DesiredStatus }) => DesiredStatus === "run");
  for (const allocation of due) {
    amend(world, "allocations", allocation, {
      DesiredStatus: "stop",
      DesiredDescription: STOP_REASONS.requested,
      DesiredTransition: { Migrate: true },
    });
  }
  return [...new Map(due.map((each) => [jobKey(each), each])).values()].flatMap((job) => {
    const head = tables.head(job);
    return (head && evaluate(world, head, "node-drain").evaluation?.ID) ?? [];
  });
}

/**
 * Batch work may finish, and system jobs, which serve the others, go last. There is no other node on which a service
 * could prove healthy, so its next allocation stops when the last has ended.
 */
function nextToStop(drain: Drain, left: readonly PlacedAllocation[], nowMs: number): readonly PlacedAllocation[] {
  if (nowMs >= (drain.forceAtMs ?? Infinity) || left.every(({ Job }) => Job.Type === "system")) return left;
  const stopping = new Map<string, number>();
  const isStopping = ({ DesiredStatus }: PlacedAllocation): number => Number(DesiredStatus !== "run");
  return left
    .filter(({ Job }) => Job.Type === "service")
    .sort((a, b) => isStopping(b) - isStopping(a))
    .filter((allocation) => {
      const group = `${jobKey(allocation)}\0${allocation.TaskGroup}`;
      const place = stopping.get(group) ?? 0;
      stopping.set(group, place + 1);
      return place < (groupOf(allocation).Migrate?.MaxParallel ?? 1);
    });
}
