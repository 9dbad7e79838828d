import type { Port, Task, TaskGroup } from "@cgwarden/jobspec";
import type { AllocatedPort, AllocatedResources, Allocation } from "../../../model/allocation.ts";
import { mhzPerCore, type NodeResources } from "../../../model/local-node.ts";
import { groupOf } from "../../../model/placed-task.ts";

/** What one allocation takes from the node. */
export interface Demand {
  readonly cpuMHz: number;
  readonly memoryMB: number;
  readonly cores: number;
  /** 1 if a task runs on the shared cores. */
  readonly sharers: number;
  readonly ports: readonly number[];
}

export const NO_DEMAND: Demand = { cpuMHz: 0, memoryMB: 0, cores: 0, sharers: 0, ports: [] };

export function portsOf(group: TaskGroup, kind: "ReservedPorts" | "DynamicPorts"): Port[] {
  const networks = [...(group.Networks ?? []), ...group.Tasks.flatMap((task) => task.Resources.Networks ?? [])];
  return networks.flatMap((network) => network[kind] ?? []);
}

function cpuOf({ Resources }: Task, node: NodeResources): number {
  return Resources.Cores > 0 ? Resources.Cores * Math.floor(mhzPerCore(node)) : Resources.CPU;
}

/** Hooks that end before the main tasks start, or start after they end, never need room beside them. */
function peak(group: TaskGroup, amount: (task: Task) => number): number {
  const phases = { sidecar: 0, prestart: 0, main: 0, poststop: 0 };
  for (const task of group.Tasks) {
    const hook = task.Lifecycle?.Hook ?? "poststart";
    phases[task.Lifecycle?.Sidecar ? "sidecar" : hook === "poststart" ? "main" : hook] += amount(task);
  }
  return phases.sidecar + Math.max(phases.prestart, phases.main, phases.poststop);
}

/** With its static ports only. */
export function groupDemand(group: TaskGroup, node: NodeResources): Demand {
  return {
    cpuMHz: peak(group, (task) => cpuOf(task, node)),
    memoryMB: peak(group, (task) => task.Resources.MemoryMB),
    cores: peak(group, (task) => task.Resources.Cores),
    sharers: group.Tasks.some((task) => !task.Resources.Cores) ? 1 : 0,
    ports: portsOf(group, "ReservedPorts").flatMap((port) => (port.IgnoreCollision ? [] : [port.Value])),
  };
}

export function withPorts(demand: Demand, ports: readonly AllocatedPort[] | null | undefined): Demand {
  return ports?.length ? { ...demand, ports: ports.map((port) => port.Value) } : demand;
}

export function allocationDemand(allocation: Allocation, node: NodeResources): Demand {
  return withPorts(groupDemand(groupOf(allocation), node), allocation.AllocatedResources.Shared.Ports);
}

export function resourcesOf(
  group: TaskGroup,
  node: NodeResources,
  ports: readonly AllocatedPort[] | null | undefined,
): AllocatedResources {
  const tasks = group.Tasks.map((task) => {
    const { MemoryMB, MemoryMaxMB } = task.Resources;
    return [task.Name, { Cpu: { CpuShares: cpuOf(task, node) }, Memory: { MemoryMB, MemoryMaxMB } }] as const;
  });
  return { Tasks: Object.fromEntries(tasks), Shared: { DiskMB: group.EphemeralDisk.SizeMB, Ports: ports ?? null } };
}
