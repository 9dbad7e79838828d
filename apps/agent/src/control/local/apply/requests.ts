import type { Job } from "@cgwarden/jobspec";
import type { AllocationState } from "../../../model/allocation.ts";
import { NotFoundError, UserError } from "../../../model/errors.ts";
import type { JobRef, PlacedAllocation } from "../../../model/scheduler-records.ts";
import type { RegisterOptions, ScaleRequest, StopOptions } from "../../../ports/scheduler.ts";
import { sameSpec } from "../plan/compare.ts";
import { hasEnded, isSystem, STOP_REASONS } from "../plan/plan.ts";
import type { JobHead } from "../state/tables.ts";
import { registeredHead } from "../state/view.ts";
import { type Evaluated, evaluate } from "./evaluate.ts";
import { addVersion, refOf } from "./versions.ts";
import { amend, type World } from "./world.ts";

const SCALING_EVENTS_KEPT = 20;

function requireHead({ tables }: World, job: JobRef): JobHead {
  const head = registeredHead(tables, job);
  if (!head) throw new NotFoundError("job not found");
  return head;
}

function checkIndex(head: JobHead | undefined, expected: number | undefined): void {
  if (expected === undefined || expected === (head?.current ?? 0)) return;
  const conflict =
    expected === 0 ? "job already exists" : `job exists with conflicting job modify index: ${head?.current}`;
  throw new UserError(`Enforcing job modify index ${expected}: ${head ? conflict : "job does not exist"}`);
}

export function register(world: World, job: Job, { submission, enforceIndex }: RegisterOptions): Evaluated {
  const { tables } = world;
  const head = registeredHead(tables, refOf(job));
  checkIndex(head, enforceIndex);
  const previous = head && tables.version(head).job;
  if (previous && previous.Type !== job.Type) {
    throw new UserError(`cannot update job from type "${previous.Type}" to "${job.Type}"; purge it first`);
  }
  if (!head || !previous || !sameSpec(previous, job)) {
    return evaluate(world, addVersion(world, { job, submission }), "job-register");
  }
  // System jobs have no reschedule policy: running the job again is the way to retry.
  for (const allocation of isSystem(job) ? tables.of(head).allocations.values() : []) {
    if (allocation.state.ClientStatus === "failed") stop(world, allocation, STOP_REASONS.rescheduled, {});
  }
  return evaluate(world, head, "job-register");
}

export function deregister(world: World, ref: JobRef, options: StopOptions & { readonly purge?: boolean }): Evaluated {
  const { tables } = world;
  let head = requireHead(world, ref);
  const version = tables.version(head);
  if (!version.job.Stop) head = addVersion(world, { ...version, job: { ...version.job, Stop: true } });
  if (options.purge) head = tables.put("jobs", { ...head, purged: true });
  for (const allocation of tables.of(head).allocations.values())
    stop(world, allocation, STOP_REASONS.unneeded, options);
  return evaluate(world, head, "job-deregister");
}

/** The job with the group at its new count. */
export function scaledJob(world: World, ref: JobRef, { group, count }: ScaleRequest): Job {
  const { job } = world.tables.version(requireHead(world, ref));
  if (!job.TaskGroups.some(({ Name }) => Name === group)) {
    throw new UserError(`task group "${group}" specified for scaling does not exist in job`);
  }
  if (!Number.isSafeInteger(count) || count < 0) throw new UserError("the count must be a whole number, 0 or more");
  if (isSystem(job) && count > 1) throw new UserError(`jobs of type "${job.Type}" can only be scaled between 0 and 1`);
  return { ...job, TaskGroups: job.TaskGroups.map((each) => (each.Name === group ? { ...each, Count: count } : each)) };
}

export function scale(world: World, job: Job, request: ScaleRequest): Evaluated {
  const { tables } = world;
  const ref = refOf(job);
  const before = tables.version(requireHead(world, ref));
  const evaluated = register(world, job, { submission: before.submission, enforceIndex: request.enforceIndex });
  const head = requireHead(world, ref);
  const event = {
    group: request.group,
    atMs: world.clock.now(),
    Count: request.count,
    PreviousCount: before.job.TaskGroups.find(({ Name }) => Name === request.group)?.Count ?? 0,
    Message: request.message ?? "",
    EvalID: evaluated.evaluation?.ID ?? "",
  };
  tables.put("jobs", { ...head, scaling: [event, ...head.scaling].slice(0, SCALING_EVENTS_KEPT) });
  return evaluated;
}

export function stopAllocation(world: World, id: string, options: StopOptions): Evaluated {
  const allocation = world.tables.all.allocations.get(id);
  const head = allocation && world.tables.head(allocation);
  if (!allocation || !head) throw new NotFoundError("alloc not found");
  stop(world, allocation, STOP_REASONS.requested, options);
  return evaluate(world, head, "alloc-stop");
}

export function drain(world: World): void {
  for (const allocation of world.tables.all.allocations.values()) {
    if (!hasEnded(allocation)) stop(world, allocation, STOP_REASONS.drained, {});
  }
}

function stop(world: World, allocation: PlacedAllocation, description: string, { noShutdownDelay }: StopOptions): void {
  amend(world, "allocations", allocation, {
    ...(allocation.DesiredStatus === "run" ? { DesiredStatus: "stop", DesiredDescription: description } : {}),
    ...(noShutdownDelay && !hasEnded(allocation) ? { DesiredTransition: { NoShutdownDelay: true } } : {}),
  });
}

/** Records what the runner reports. It returns the allocation if its job must be evaluated. */
export function recordState(world: World, id: string, state: AllocationState): PlacedAllocation | undefined {
  const before = world.tables.all.allocations.get(id);
  if (!before || hasEnded(before)) return undefined;
  const ended = hasEnded({ ...before, state });
  const after = amend(world, "allocations", before, ended ? { state, endedAtMs: world.clock.now() } : { state });
  const [was, is] = [before.state.health, state.health];
  return ended || was?.deploymentId !== is?.deploymentId || was?.healthy !== is?.healthy ? after : undefined;
}
