import type { Job, TaskGroup } from "@cgwarden/jobspec";
import type { NodeIdentity } from "../../model/node.ts";
import { isSystem } from "./plan/plan.ts";

/** What this scheduler cannot do as the job asks. */
export function serviceRefusals(job: Job, node: NodeIdentity): string[] {
  const refusals: string[] = [];
  if (![node.Region, "global", ""].includes(job.Region)) {
    refusals.push(`The job is for the region "${job.Region}", and this agent serves "${node.Region}".`);
  }
  for (const group of job.TaskGroups) {
    const problem = canaryProblem(job, group) ?? scalingProblem(group);
    if (problem) refusals.push(`Group "${group.Name}": ${problem}.`);
  }
  return refusals;
}

function canaryProblem(job: Job, { Update }: TaskGroup): string | undefined {
  if (!Update?.Canary) return undefined;
  if (isSystem(job)) return "update.canary of a system job is a share of the nodes, and needs Nomad's servers";
  return Update.MaxParallel > 0 ? undefined : "update.canary needs a deployment, which max_parallel = 0 turns off";
}

export function scalingProblem({ Scaling, Count }: TaskGroup): string | undefined {
  if (!Scaling) return undefined;
  const { Min: min, Max: max } = Scaling;
  if (typeof min !== "number" || typeof max !== "number") return "its scaling block needs max";
  if (min < 0 || max < min) return `its scaling block needs 0 <= min <= max, not min = ${min} and max = ${max}`;
  if (Count < min) return `group count was less than scaling policy minimum: ${Count} < ${min}`;
  return Count > max ? `group count was greater than scaling policy maximum: ${Count} > ${max}` : undefined;
}
