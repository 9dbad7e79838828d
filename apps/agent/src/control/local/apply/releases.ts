import { NotFoundError, UserError } from "../../../model/errors.ts";
import type { Deployment, JobRef, JobVersion } from "../../../model/scheduler-records.ts";
import { awaitsPromotion, isActive } from "../../../model/scheduler-records.ts";
import type { DeploymentAction, RevertRequest } from "../../../ports/scheduler.ts";
import { describeRunning } from "../plan/rollout.ts";
import type { JobHead } from "../state/tables.ts";
import { versionsOf } from "../state/view.ts";
import { type Evaluated, evaluate } from "./evaluate.ts";
import { requireHead } from "./requests.ts";
import { addVersion, findWayBack, promote } from "./versions.ts";
import { amend, type World } from "./world.ts";

function requireVersion(world: World, ref: JobRef, number: number): JobVersion {
  const versions = versionsOf(world.tables, requireHead(world, ref));
  const version = versions.find(({ job }) => job.Version === number);
  if (version) return version;
  throw new NotFoundError(
    `job "${ref.JobID}" in namespace "${ref.Namespace}" at version ${number} not found; ` +
      `its versions are ${versions.map(({ job }) => job.Version).join(", ")}`,
  );
}

export function versionToRevertTo(world: World, ref: JobRef, request: RevertRequest): JobVersion {
  const { Version } = world.tables.version(requireHead(world, ref)).job;
  if (request.version === Version) throw new UserError("can't revert to current version");
  if (request.enforcePriorVersion !== undefined && request.enforcePriorVersion !== Version) {
    throw new UserError(`Current job has version ${Version}; enforcing version ${request.enforcePriorVersion}`);
  }
  return requireVersion(world, ref, request.version);
}

export function markStable(world: World, ref: JobRef, number: number, Stable: boolean): void {
  const version = requireVersion(world, ref, number);
  world.tables.put("versions", { ...version, job: { ...version.job, Stable } });
}

/** Does what an operator asks of a deployment, and plans its job afresh. */
export function steer(
  world: World,
  id: string,
  action: DeploymentAction,
): Evaluated & { readonly revertedTo: number | undefined } {
  const { tables } = world;
  const deployment = tables.all.deployments.get(id);
  const head = deployment && tables.head(deployment);
  if (!deployment || !head) throw new NotFoundError("deployment not found");
  if (!isActive(deployment)) {
    const verb = action.kind === "health" ? "set health of allocations for a" : action.kind;
    throw new UserError(`can't ${verb} terminal deployment: ${deployment.StatusDescription}`);
  }
  const { target } = findWayBack(world, head);
  if (action.kind === "promote") promote(world, deployment, promotable(deployment, action.groups));
  else if (action.kind === "health") setHealth(world, deployment, action);
  else if (action.kind === "fail") fail(world, head, deployment);
  else setPaused(world, deployment, action.kind === "pause");
  const evaluated = evaluate(world, tables.head(head) ?? head, "deployment-watcher");
  return { ...evaluated, revertedTo: tables.head(head)?.current === head.current ? undefined : target?.job.Version };
}

function promotable({ TaskGroups }: Deployment, named: readonly string[] | undefined): string[] {
  const unknown = named?.find((name) => !Object.hasOwn(TaskGroups, name));
  if (unknown !== undefined) {
    throw new UserError(`The deployment has no group "${unknown}". It has: ${Object.keys(TaskGroups).join(", ")}`);
  }
  const waiting = Object.entries(TaskGroups).filter(
    ([name, group]) => awaitsPromotion(group) && (named?.includes(name) ?? true),
  );
  if (waiting.length === 0) throw new UserError("no canaries to promote");
  const unready = waiting.flatMap(([name, { HealthyAllocs, DesiredCanaries = 0 }]) =>
    HealthyAllocs < DesiredCanaries
      ? `Task group "${name}" has ${HealthyAllocs}/${DesiredCanaries} healthy allocations`
      : [],
  );
  if (unready.length > 0) throw new UserError(unready.join("\n"));
  return waiting.map(([name]) => name);
}

function setHealth(
  world: World,
  { ID: deploymentId }: Deployment,
  { healthy, unhealthy }: Extract<DeploymentAction, { kind: "health" }>,
): void {
  if (healthy.length + unhealthy.length === 0) {
    throw new UserError("must specify at least one healthy/unhealthy allocation ID");
  }
  const bad = new Set(unhealthy);
  for (const id of [...healthy, ...unhealthy]) {
    const allocation = world.tables.all.allocations.get(id);
    if (allocation?.DeploymentID !== deploymentId) {
      throw new UserError(`alloc "${id}" is not part of deployment "${deploymentId}"`);
    }
    const health = { deploymentId, healthy: !bad.has(id), atMs: world.clock.now() };
    amend(world, "allocations", allocation, { manualHealth: health, state: { ...allocation.state, health } });
  }
}

function fail(world: World, head: JobHead, deployment: Deployment): void {
  const reverts = Object.values(deployment.TaskGroups).some(({ AutoRevert }) => AutoRevert);
  const { target, remark = "" } = reverts ? findWayBack(world, head) : {};
  amend(world, "deployments", deployment, {
    Status: "failed",
    StatusDescription: `Deployment marked as failed${remark}`,
  });
  if (target) addVersion(world, target);
}

function setPaused(world: World, deployment: Deployment, isPaused: boolean): void {
  if (isPaused === (deployment.Status === "paused")) return;
  const groups = Object.entries(deployment.TaskGroups);
  const TaskGroups = Object.fromEntries(
    groups.map(([name, group]) => [name, { ...group, requireProgressByMs: undefined }]),
  );
  amend(world, "deployments", deployment, {
    TaskGroups,
    Status: isPaused ? "paused" : "running",
    StatusDescription: isPaused ? "Deployment is paused" : describeRunning(TaskGroups),
  });
}
