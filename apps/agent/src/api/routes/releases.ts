import { array, boolean, nullish, object, string } from "valibot";
import { AccessError } from "../../model/access-error.ts";
import type { DeploymentAction } from "../../ports/scheduler.ts";
import type { Call } from "../route.ts";
import { Count, written } from "./job-writes.ts";
import { jobRef, schedulerOf } from "./lookup.ts";

const Names = nullish(array(string()), []);
const Revert = object({ JobVersion: Count, EnforcePriorVersion: nullish(Count) });
const Stability = object({ JobVersion: Count, Stable: nullish(boolean(), false) });
const Evaluate = object({ EvalOptions: nullish(object({ ForceReschedule: nullish(boolean(), false) }), {}) });
const Promote = object({ All: nullish(boolean()), Groups: Names });
const Pause = object({ Pause: nullish(boolean()) });
const Health = object({ HealthyAllocationIDs: Names, UnhealthyAllocationIDs: Names });

export async function revert(call: Call): Promise<object> {
  const { JobVersion: version, EnforcePriorVersion } = await call.body(Revert);
  const request = { version, enforcePriorVersion: EnforcePriorVersion ?? undefined };
  return written(call, await schedulerOf(call).revert(jobRef(call), request));
}

export async function markStable(call: Call): Promise<object> {
  const { JobVersion, Stable } = await call.body(Stability);
  return written(call, await schedulerOf(call).markStable(jobRef(call), JobVersion, Stable));
}

export async function evaluate(call: Call): Promise<object> {
  const forceReschedule = (await call.body(Evaluate)).EvalOptions.ForceReschedule;
  return written(call, await schedulerOf(call).evaluate(jobRef(call), { forceReschedule }));
}

export async function promote(call: Call): Promise<object> {
  const { All, Groups } = await call.body(Promote);
  if (!All && Groups.length === 0) throw new AccessError(400, "Set All, or name the Groups to promote");
  return steer(call, { kind: "promote", groups: All ? undefined : Groups });
}

export function fail(call: Call): Promise<object> {
  return steer(call, { kind: "fail" });
}

export async function pause(call: Call): Promise<object> {
  return steer(call, { kind: (await call.body(Pause)).Pause ? "pause" : "resume" });
}

export async function setHealth(call: Call): Promise<object> {
  const { HealthyAllocationIDs: healthy, UnhealthyAllocationIDs: unhealthy } = await call.body(Health);
  return steer(call, { kind: "health", healthy, unhealthy });
}

async function steer(call: Call, action: DeploymentAction): Promise<object> {
  const result = await schedulerOf(call).steerDeployment(call.id, action);
  return written(call, { ...result, DeploymentModifyIndex: call.agent.state.deployment(call.id)?.ModifyIndex });
}
