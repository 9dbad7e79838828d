import type { Job } from "@cgwarden/jobspec";
import type {
  AllocatedResources,
  AllocatedTaskResources,
  Allocation,
  ClientStatus,
  NetworkStatus,
} from "../model/allocation.ts";
import type { NodeIdentity } from "../model/node.ts";
import type { PlacedAllocation } from "../model/scheduler-records.ts";
import { mapValues, type WireStamps, wireStamps } from "./stamps.ts";
import { toDate, toNanoseconds, toWireTaskStates, toWireTime, type WireTaskState } from "./tasks.ts";

export interface AllocationStub
  extends WireStamps,
    Pick<Allocation, "ID" | "Name" | "Namespace" | "JobID" | "TaskGroup" | "DesiredStatus"> {
  readonly EvalID: string;
  readonly NodeID: string;
  readonly NodeName: string;
  readonly JobType: string;
  readonly JobVersion: number;
  readonly DesiredDescription: string;
  readonly DesiredTransition: NonNullable<Allocation["DesiredTransition"]>;
  readonly ClientStatus: ClientStatus;
  readonly ClientDescription: string;
  readonly TaskStates: Readonly<Record<string, WireTaskState>> | null;
  readonly DeploymentStatus: {
    readonly Healthy: boolean | null;
    readonly Timestamp: Date | null;
    readonly Canary: boolean;
  } | null;
  readonly RescheduleTracker: object | null;
  readonly FollowupEvalID: string;
  readonly NextAllocation: string;
  readonly AllocatedResources?: AllocatedResources | undefined;
}

export interface WireAllocation extends AllocationStub {
  readonly Job: Job;
  readonly AllocatedResources: AllocatedResources;
  readonly DeploymentID: string;
  readonly PreviousAllocation: string;
  readonly NetworkStatus: NetworkStatus | null;
  readonly Resources: object;
  readonly TaskResources: object;
  readonly SharedResources: object;
  readonly Metrics: object;
}

export function allocationStub(
  allocation: PlacedAllocation,
  node: NodeIdentity,
  parts: { readonly resources: boolean; readonly taskStates: boolean } = { resources: false, taskStates: true },
): AllocationStub {
  const { state, reschedules, isCanary: Canary = false } = allocation;
  const health = state.health?.deploymentId === allocation.DeploymentID ? state.health : undefined;
  const Events = reschedules.map(({ atMs, delayMs, PrevAllocID }) => ({
    RescheduleTime: toWireTime(atMs),
    Delay: toNanoseconds(delayMs),
    PrevAllocID,
    PrevNodeID: node.ID,
  }));
  return {
    ID: allocation.ID,
    EvalID: allocation.EvalID,
    Name: allocation.Name,
    Namespace: allocation.Namespace,
    NodeID: node.ID,
    NodeName: node.Name,
    JobID: allocation.JobID,
    JobType: allocation.Job.Type,
    JobVersion: allocation.Job.Version,
    TaskGroup: allocation.TaskGroup,
    AllocatedResources: parts.resources ? allocation.AllocatedResources : undefined,
    DesiredStatus: allocation.DesiredStatus,
    DesiredDescription: allocation.DesiredDescription,
    DesiredTransition: allocation.DesiredTransition ?? {},
    ClientStatus: state.ClientStatus,
    ClientDescription: state.ClientDescription,
    TaskStates: parts.taskStates ? toWireTaskStates(state.TaskStates) : null,
    DeploymentStatus:
      health || Canary ? { Healthy: health?.healthy ?? null, Timestamp: toDate(health?.atMs), Canary } : null,
    RescheduleTracker: Events.length > 0 ? { Events } : null,
    FollowupEvalID: allocation.FollowupEvalID ?? "",
    NextAllocation: allocation.NextAllocation ?? "",
    ...wireStamps(allocation),
  };
}

export function wireAllocation(allocation: PlacedAllocation, node: NodeIdentity): WireAllocation {
  const { Tasks, Shared } = allocation.AllocatedResources;
  const DiskMB = Shared.DiskMB ?? 0;
  const Ports = Shared.Ports ?? [];
  const group = allocation.Job.TaskGroups.find(({ Name }) => Name === allocation.TaskGroup);
  const Mode = group?.Networks?.[0]?.Mode || "host";
  const Networks = Ports.length > 0 ? [{ Mode, IP: Ports[0]?.HostIP, DynamicPorts: Ports }] : null;
  const withNetworks = { ...Shared, Networks };
  return {
    ...allocationStub(allocation, node),
    Job: allocation.Job,
    DeploymentID: allocation.DeploymentID ?? "",
    PreviousAllocation: allocation.PreviousAllocation ?? "",
    NetworkStatus: allocation.state.NetworkStatus ?? null,
    AllocatedResources: { Tasks, Shared: withNetworks },
    // Nomad's CLI still reads these older forms, and panics without them.
    Resources: { ...olderResources(Object.values(Tasks)), DiskMB },
    TaskResources: mapValues(Tasks, (task) => olderResources([task])),
    SharedResources: { ...olderResources([]), DiskMB },
    Metrics: { NodesEvaluated: 1, NodesInPool: 1, NodesAvailable: { [node.Datacenter]: 1 } },
  };
}

function olderResources(tasks: readonly AllocatedTaskResources[]): object {
  const sum = (read: (task: AllocatedTaskResources) => number): number =>
    tasks.reduce((all, task) => all + read(task), 0);
  return {
    CPU: sum(({ Cpu }) => Cpu.CpuShares),
    MemoryMB: sum(({ Memory }) => Memory.MemoryMB),
    MemoryMaxMB: sum(({ Memory }) => Math.max(0, Memory.MemoryMaxMB ?? 0)),
    DiskMB: 0,
    Networks: tasks.flatMap(({ Networks }) => Networks ?? []),
  };
}
