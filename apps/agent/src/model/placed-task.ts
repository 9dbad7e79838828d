import type { Job, Task, TaskGroup } from "@cgwarden/jobspec";
import type { AllocatedTaskResources, Allocation } from "./allocation.ts";

/** One task of an allocation, with the parts of the job that concern it. */
export interface PlacedTask {
  readonly allocation: Allocation;
  readonly group: TaskGroup;
  readonly task: Task;
  readonly resources: AllocatedTaskResources;
}

const GROUPS_WORTH_AN_INDEX = 16;
const groupIndexes = new WeakMap<Job["TaskGroups"], Map<string, TaskGroup>>();

export function findGroup({ TaskGroups: groups }: Job, name: string): TaskGroup | undefined {
  if (groups.length < GROUPS_WORTH_AN_INDEX) return groups.find(({ Name }) => Name === name);
  if (!groupIndexes.has(groups)) groupIndexes.set(groups, new Map(groups.map((group) => [group.Name, group])));
  return groupIndexes.get(groups)?.get(name);
}

export function groupOf(allocation: Allocation): TaskGroup {
  const group = findGroup(allocation.Job, allocation.TaskGroup);
  if (!group)
    throw new Error(`allocation ${allocation.ID} names the group ${allocation.TaskGroup}, which its job lacks`);
  return group;
}

export function placedTasks(allocation: Allocation): PlacedTask[] {
  const group = groupOf(allocation);
  const allocated = new Map(Object.entries(allocation.AllocatedResources.Tasks));
  return group.Tasks.map((task) => {
    const resources = withoutSecrets(allocated.get(task.Name) ?? requestedResources(task), task);
    return { allocation, group, task, resources };
  });
}

/** Servers add `secrets` to both amounts, even to a `memory_max` of 0 or -1, which then looks like a tiny limit. */
function withoutSecrets(allocated: AllocatedTaskResources, { Resources }: Task): AllocatedTaskResources {
  const { MemoryMB, MemoryMaxMB, SecretsMB } = Resources;
  if (!SecretsMB || allocated.Memory.MemoryMB !== MemoryMB + SecretsMB) return allocated;
  return { ...allocated, Memory: { MemoryMB, MemoryMaxMB: allocated.Memory.MemoryMaxMB ? MemoryMaxMB : 0 } };
}

export function requestedResources({ Resources }: Task): AllocatedTaskResources {
  return {
    Cpu: { CpuShares: Resources.CPU },
    Memory: { MemoryMB: Resources.MemoryMB, MemoryMaxMB: Resources.MemoryMaxMB },
  };
}

/** Whether its `local` folders and `alloc/data` pass to its successor. */
export function keepsData(allocation: Allocation): boolean {
  const { Sticky, Migrate } = groupOf(allocation).EphemeralDisk ?? {};
  return Boolean(Sticky || Migrate);
}
