import type { Task, TaskGroup } from "@cgwarden/jobspec";
import type { AllocatedTaskResources, Allocation } from "./allocation.ts";

/** One task of an allocation, with the parts of the job that concern it. */
export interface PlacedTask {
  readonly allocation: Allocation;
  readonly group: TaskGroup;
  readonly task: Task;
  readonly resources: AllocatedTaskResources;
}

export function groupOf(allocation: Allocation): TaskGroup {
  const group = allocation.Job.TaskGroups.find(({ Name }) => Name === allocation.TaskGroup);
  if (!group)
    throw new Error(`allocation ${allocation.ID} names the group ${allocation.TaskGroup}, which its job lacks`);
  return group;
}

export function placedTasks(allocation: Allocation): PlacedTask[] {
  const group = groupOf(allocation);
  const allocated = new Map(Object.entries(allocation.AllocatedResources.Tasks));
  return group.Tasks.map((task) => {
    return { allocation, group, task, resources: allocated.get(task.Name) ?? requestedResources(task) };
  });
}

export function requestedResources({ Resources }: Task): AllocatedTaskResources {
  return {
    Cpu: { CpuShares: Resources.CPU },
    Memory: { MemoryMB: Resources.MemoryMB, MemoryMaxMB: Resources.MemoryMaxMB },
  };
}
