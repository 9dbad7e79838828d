import type { Job, TaskGroup } from "@cgwarden/jobspec";
import { groupOf } from "../../../model/placed-task.ts";
import type { GroupDeployment, PlacedAllocation } from "../../../model/scheduler-records.ts";
import { classifyChange } from "./compare.ts";
import { hasEnded, slotIndex } from "./plan.ts";

/** A group gets canaries only where the new version would disturb an allocation that runs. */
export function canariesFor(
  job: Job,
  group: TaskGroup,
  allocations: readonly PlacedAllocation[],
): Pick<GroupDeployment, "DesiredCanaries" | "AutoPromote" | "priorVersion"> {
  const { Canary = 0, AutoPromote = false } = group.Update ?? {};
  if (Canary === 0) return {};
  const serving = allocations.filter(
    (each) =>
      each.TaskGroup === group.Name &&
      each.DesiredStatus === "run" &&
      !(each.isCanary || hasEnded(each)) &&
      slotIndex(each) < group.Count,
  );
  const byVersion = new Map(serving.map((each) => [each.Job.JobModifyIndex, each]));
  const isDisturbed = (each: PlacedAllocation): boolean =>
    classifyChange(each.Job, groupOf(each), job, group) !== "none";
  if (![...byVersion.values()].some(isDisturbed)) return { AutoPromote };
  return { AutoPromote, DesiredCanaries: Canary, priorVersion: Math.max(...byVersion.keys()) };
}
