import type { Limits, Stats } from "@cgwarden/core";
import { placedTasks } from "../model/placed-task.ts";
import { MIB } from "../model/units.ts";
import type { AllocationUsage, Rates } from "../model/usage.ts";
import type { RunningAllocation } from "../ports/node-runner.ts";

/** What Nomad's routes have no place for. What the host cannot tell is absent. */
export interface TaskReport {
  readonly allocationId: string;
  readonly namespace: string;
  readonly job: string;
  readonly group: string;
  readonly task: string;
  readonly state: string;
  readonly restarts: number;
  /** Over all of the task's runs, its children included. */
  readonly oomKills: number;
  readonly cpuMHz: number;
  readonly memoryBytes: number;
  /** The hard limit that the job asks for. */
  readonly memoryLimitBytes?: number | undefined;
  readonly stats: Stats;
  readonly rates: Rates;
  readonly cgroup?: { readonly path: string; readonly limits: Limits } | undefined;
}

interface OomCounts {
  count(running: RunningAllocation, task: string): number;
}

export function taskReports(running: RunningAllocation, usage: AllocationUsage, ooms: OomCounts): TaskReport[] {
  const { allocation, state } = running;
  return placedTasks(allocation).map(({ task: { Name: task }, resources: { Cpu, Memory } }) => {
    const limitMB = Memory.MemoryMaxMB || Memory.MemoryMB;
    const { stats = {}, rates = {} } = usage[task] ?? {};
    return {
      allocationId: allocation.ID,
      namespace: allocation.Namespace,
      job: allocation.JobID,
      group: allocation.TaskGroup,
      task,
      state: state.TaskStates[task]?.State ?? "pending",
      restarts: state.TaskStates[task]?.Restarts ?? 0,
      oomKills: Math.max(ooms.count(running, task), stats.memory?.oomKills ?? 0),
      cpuMHz: Cpu.CpuShares,
      memoryBytes: Memory.MemoryMB * MIB,
      memoryLimitBytes: limitMB > 0 ? limitMB * MIB : undefined,
      stats,
      rates,
    };
  });
}
