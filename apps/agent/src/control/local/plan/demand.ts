import type { Port, Task, TaskGroup } from "@cgwarden/jobspec";
import {
  type AllocatedPort,
  type AllocatedResources,
  type AllocatedTaskResources,
  type Allocation,
  allPorts,
} from "../../../model/allocation.ts";
import { deviceIds, type GpuRequest, type GpusByTask, gpuRequests } from "../../../model/gpus.ts";
import { mhzPerCore, type NodeResources } from "../../../model/local-node.ts";
import { hostNetworkOf, portsOf } from "../../../model/networks.ts";
import { numaAffinity } from "../../../model/numa.ts";
import { groupOf } from "../../../model/placed-task.ts";

/** What one allocation takes from the node. */
export interface Demand {
  readonly cpuMHz: number;
  readonly memoryMB: number;
  readonly cores: number;
  /** The most that one task needs on a single NUMA node. */
  readonly coresOnOneNode?: number;
  /** 1 if a task runs on the shared cores. */
  readonly sharers: number;
  readonly ports: readonly PortClaim[];
  readonly gpuRequests?: readonly GpuRequest[];
  /** Those that it was given for them, once it is placed. */
  readonly gpuIds?: readonly string[] | undefined;
}

/** The number, then the address unless that is the node's own, which may change while allocations hold their ports. */
export type PortClaim = `${number}` | `${number} on ${string}`;

export function claimOf(port: number, address: string | undefined, node: NodeResources): PortClaim {
  const isOther = address !== node.address && node.hostNetworks?.some((network) => network.address === address);
  return isOther ? `${port} on ${address}` : `${port}`;
}

export const NO_DEMAND: Demand = { cpuMHz: 0, memoryMB: 0, cores: 0, sharers: 0, ports: [] };

type PortKind = "ReservedPorts" | "DynamicPorts";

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
    ...(group.Tasks.some(({ Resources }) => Resources.Devices?.length) && { gpuRequests: gpuRequests(group) }),
    cpuMHz: peak(group, (task) => cpuOf(task, node)),
    memoryMB: peak(group, (task) => task.Resources.MemoryMB),
    cores: peak(group, (task) => task.Resources.Cores),
    coresOnOneNode: Math.max(
      ...group.Tasks.map((task) => (numaAffinity(task) === "require" ? task.Resources.Cores : 0)),
    ),
    sharers: group.Tasks.some((task) => !task.Resources.Cores) ? 1 : 0,
    ports: portsOf(group, "ReservedPorts")
      .filter((port) => !port.IgnoreCollision)
      .map((port) => claimOf(port.Value, hostNetworkOf(port, node)?.address, node)),
  };
}

export function withPorts(
  demand: Demand,
  ports: readonly AllocatedPort[] | null | undefined,
  node: NodeResources,
): Demand {
  return ports?.length ? { ...demand, ports: ports.map(({ Value, HostIP }) => claimOf(Value, HostIP, node)) } : demand;
}

export function allocationDemand(allocation: Allocation, node: NodeResources): Demand {
  const demand = withPorts(groupDemand(groupOf(allocation), node), allPorts(allocation.AllocatedResources), node);
  return demand.gpuRequests ? withGpus(demand, portsHeld(allocation).gpus) : demand;
}

export function withGpus(demand: Demand, gpus: GpusByTask | undefined): Demand {
  return gpus ? { ...demand, gpuIds: [...gpus.values()].flatMap(deviceIds) } : demand;
}

/** An allocation's ports: the group's, and by task those of a `network` block inside `resources`. Also its GPUs. */
export interface GivenPorts {
  readonly gpus?: GpusByTask | undefined;
  readonly shared: readonly AllocatedPort[] | null | undefined;
  readonly byTask: ReadonlyMap<string, AllocatedTaskResources["Networks"]>;
}

export function portsHeld({ AllocatedResources: { Shared, Tasks } }: Allocation): GivenPorts {
  return {
    shared: Shared.Ports,
    gpus: new Map(Object.entries(Tasks).map(([name, { Devices }]) => [name, Devices])),
    byTask: new Map(Object.entries(Tasks).map(([name, { Networks }]) => [name, Networks])),
  };
}

/** Hands each owner its part of `chosen`, which has a port for each that `group` asks for. */
export function sharePorts(group: TaskGroup, chosen: ReadonlyMap<Port, AllocatedPort>): GivenPorts {
  const given = ({ Networks }: Pick<TaskGroup, "Networks">, kind: PortKind): AllocatedPort[] =>
    (Networks ?? []).flatMap((network) => network[kind] ?? []).flatMap((port) => chosen.get(port) ?? []);
  const byTask = group.Tasks.map(({ Name, Resources }) => {
    const [ReservedPorts, DynamicPorts] = [given(Resources, "ReservedPorts"), given(Resources, "DynamicPorts")];
    const IP = (ReservedPorts[0] ?? DynamicPorts[0])?.HostIP;
    return [Name, IP === undefined ? undefined : [{ IP, ReservedPorts, DynamicPorts }]] as const;
  });
  return { shared: [...given(group, "ReservedPorts"), ...given(group, "DynamicPorts")], byTask: new Map(byTask) };
}

export function resourcesOf(group: TaskGroup, node: NodeResources, ports: GivenPorts): AllocatedResources {
  const tasks = group.Tasks.map((task) => {
    const { MemoryMB, MemoryMaxMB } = task.Resources;
    const Networks = ports.byTask.get(task.Name);
    const Devices = ports.gpus?.get(task.Name);
    const resources = { Cpu: { CpuShares: cpuOf(task, node) }, Memory: { MemoryMB, MemoryMaxMB } };
    return [task.Name, { ...resources, ...(Networks && { Networks }), ...(Devices && { Devices }) }] as const;
  });
  return {
    Tasks: Object.fromEntries(tasks),
    Shared: { DiskMB: group.EphemeralDisk.SizeMB, Ports: ports.shared ?? null },
  };
}
