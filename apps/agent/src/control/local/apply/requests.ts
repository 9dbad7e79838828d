import type { Job, TaskGroup } from "@cgwarden/jobspec";
import type { AllocationState } from "../../../model/allocation.ts";
import { isParent } from "../../../model/batch.ts";
import { NotFoundError, UserError } from "../../../model/errors.ts";
import {
  awaitsPromotion,
  isActive,
  type JobRef,
  type PlacedAllocation,
  type ScalingEvent,
} from "../../../model/scheduler-records.ts";
import type { RegisterOptions, ScaleRequest, ScalingNote, StopOptions } from "../../../ports/scheduler.ts";
import { checkKind } from "../batch/parent.ts";
import { sameSpec } from "../plan/compare.ts";
import { hasEnded, isSystem, STOP_REASONS } from "../plan/plan.ts";
import { scalingProblem } from "../refusals.ts";
import type { JobHead } from "../state/tables.ts";
import { registeredHead } from "../state/view.ts";
import { type Evaluated, evaluate } from "./evaluate.ts";
import { addVersion, currentDeployment, refOf } from "./versions.ts";
import { amend, type World } from "./world.ts";

const SCALING_EVENTS_KEPT = 20;

export function requireHead({ tables }: World, job: JobRef): JobHead {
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
  checkKind(previous, job);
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

function requireGroup(job: Job, name: string): TaskGroup {
  const group = job.TaskGroups.find(({ Name }) => Name === name);
  if (!group) throw new UserError(`task group "${name}" specified for scaling does not exist in job`);
  return group;
}

/** The job with the group at its new count. */
export function scaledJob(world: World, ref: JobRef, { group, count }: ScaleRequest): Job {
  const head = requireHead(world, ref);
  const { job } = world.tables.version(head);
  const scaled = { ...requireGroup(job, group), Count: count };
  if (!Number.isSafeInteger(count) || count < 0) throw new UserError("the count must be a whole number, 0 or more");
  if (isSystem(job) && count > 1) throw new UserError(`jobs of type "${job.Type}" can only be scaled between 0 and 1`);
  const outOfBounds = scalingProblem(scaled);
  if (outOfBounds) throw new UserError(outOfBounds);
  // A new version would cancel the deployment that an operator is holding.
  const deployment = currentDeployment(world, head);
  const hasCanaries = deployment && isActive(deployment) && Object.values(deployment.TaskGroups).some(awaitsPromotion);
  if (hasCanaries || deployment?.Status === "paused") {
    throw new UserError("job scaling blocked due to active deployment; promote, resume or fail it first");
  }
  return { ...job, TaskGroups: job.TaskGroups.map((each) => (each.Name === group ? scaled : each)) };
}

export function scale(world: World, job: Job, request: ScaleRequest): Evaluated {
  const { tables } = world;
  const ref = refOf(job);
  const before = tables.version(requireHead(world, ref));
  const evaluated = register(world, job, { submission: before.submission, enforceIndex: request.enforceIndex });
  const PreviousCount = requireGroup(before.job, request.group).Count;
  noteScaling(world, ref, request, { Count: request.count, PreviousCount, EvalID: evaluated.evaluation?.ID ?? "" });
  return evaluated;
}

export function noteScaling(world: World, ref: JobRef, note: ScalingNote, change: Partial<ScalingEvent> = {}): void {
  const { tables } = world;
  const head = requireHead(world, ref);
  const event = {
    group: note.group,
    atMs: world.clock.now(),
    Count: null,
    PreviousCount: requireGroup(tables.version(head).job, note.group).Count,
    Message: note.message ?? "",
    Error: note.isError ?? false,
    Meta: note.meta ?? null,
    EvalID: "",
    ...change,
  };
  tables.put("jobs", { ...head, scaling: [event, ...head.scaling].slice(0, SCALING_EVENTS_KEPT) });
}

export function reevaluate(world: World, ref: JobRef, forceReschedule: boolean): Evaluated {
  const head = requireHead(world, ref);
  const { job } = world.tables.version(head);
  if (isParent(job)) {
    throw new UserError(`can't evaluate ${job.Periodic ? "periodic" : "parameterized"} job`);
  }
  for (const allocation of forceReschedule ? world.tables.of(head).allocations.values() : []) {
    const policy = job.TaskGroups.find(({ Name }) => Name === allocation.TaskGroup)?.ReschedulePolicy;
    if (allocation.state.ClientStatus === "failed" && (policy?.Unlimited || policy?.Attempts))
      stop(world, allocation, STOP_REASONS.rescheduled, {});
  }
  return evaluate(world, head, "job-register");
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
    ...(noShutdownDelay && !hasEnded(allocation)
      ? { DesiredTransition: { ...allocation.DesiredTransition, NoShutdownDelay: true } }
      : {}),
  });
}

/** Records what the runner reports. It returns the allocation if its job must be evaluated. */
export function recordState(world: World, id: string, reported: AllocationState): PlacedAllocation | undefined {
  const before = world.tables.all.allocations.get(id);
  if (!before || hasEnded(before)) return undefined;
  const { manualHealth: health, DeploymentID } = before;
  const state = health && health.deploymentId === DeploymentID ? { ...reported, health } : reported;
  const ended = hasEnded({ ...before, state });
  const after = amend(world, "allocations", before, ended ? { state, endedAtMs: world.clock.now() } : { state });
  const [was, is] = [before.state.health, state.health];
  return ended || was?.deploymentId !== is?.deploymentId || was?.healthy !== is?.healthy ? after : undefined;
}
