import type { Job } from "@cgwarden/jobspec";

/** What a scheduler, ours or Nomad's, wants on this node. Nomad's field names, so that either can be passed as is. */
export interface Allocation {
  readonly ID: string;
  /** `<job>.<group>[<index>]` */
  readonly Name: string;
  readonly Namespace: string;
  readonly JobID: string;
  readonly Job: Job;
  readonly TaskGroup: string;
  readonly AllocatedResources: AllocatedResources;
  readonly DesiredStatus: "run" | "stop" | "evict";
  readonly DesiredTransition?: { readonly NoShutdownDelay?: boolean | null; readonly Migrate?: boolean | null } | null;
  /** When set, the runner judges the allocation's health by its group's `update` block. */
  readonly DeploymentID?: string;
  /** Outside a deployment, judge its health by the group's `migrate` block, as the servers need for a drain. */
  readonly judgeByMigrate?: boolean;
  /** Its services carry their canary tags until it is promoted. */
  readonly isCanary?: boolean;
  /** It waits for these to end, here or on another node. */
  readonly PreviousAllocation?: string;
  readonly PreemptedAllocations?: readonly string[] | null;
  /** By the node's clock. `max_run_duration` counts from it. */
  readonly createdAtMs?: number;
}

export interface AllocatedResources {
  readonly Tasks: Readonly<Record<string, AllocatedTaskResources>>;
  readonly Shared: {
    readonly DiskMB?: number;
    readonly Ports?: readonly AllocatedPort[] | null;
    /** Nomad's servers give one for a `network` block, even with no port. */
    readonly Networks?: readonly { readonly IP?: string | undefined }[] | null;
  };
}

export interface AllocatedTaskResources {
  readonly Cpu: {
    /** MHz. */
    readonly CpuShares: number;
    /**
     * Nomad's servers name the cores. The local scheduler only counts them and leaves the choice to the cgroup tree,
     * which other processes may share.
     */
    readonly ReservedCores?: readonly number[] | null;
  };
  /** `MemoryMaxMB` is 0 or absent when unset, and -1 for no hard limit. */
  readonly Memory: { readonly MemoryMB: number; readonly MemoryMaxMB?: number };
  /** The ports of a `network` block inside `resources`. */
  readonly Networks?: readonly AllocatedNetwork[] | null;
  readonly Devices?: readonly AllocatedDevice[] | null;
}

export interface AllocatedDevice {
  readonly Vendor: string;
  readonly Type: string;
  /** The model. */
  readonly Name: string;
  readonly DeviceIDs: readonly string[];
}

export interface AllocatedNetwork {
  readonly IP: string;
  readonly ReservedPorts?: readonly Omit<AllocatedPort, "HostIP">[] | null;
  readonly DynamicPorts?: readonly Omit<AllocatedPort, "HostIP">[] | null;
}

export interface AllocatedPort {
  readonly Label: string;
  readonly Value: number;
  readonly To?: number;
  readonly HostIP: string;
}

export type ClientStatus = "pending" | "running" | "complete" | "failed";

/** What the runner reports. It is `complete` or `failed` only once every process, cgroup and core is let go. */
export interface AllocationState {
  readonly ClientStatus: ClientStatus;
  readonly ClientDescription: string;
  readonly TaskStates: Readonly<Record<string, TaskState>>;
  /** The verdict for one deployment, once there is one. Under `judgeByMigrate` the id is empty. */
  readonly health?: { readonly deploymentId: string; readonly healthy: boolean; readonly atMs: number };
  /** Of an allocation that has a network namespace of its own. */
  readonly NetworkStatus?: NetworkStatus;
}

export interface NetworkStatus {
  readonly InterfaceName: string;
  readonly Address: string;
  readonly AddressIPv6: string;
  readonly DNS: Readonly<Record<"Servers" | "Searches" | "Options", readonly string[] | null>> | null;
}

/** Times are Unix milliseconds; the HTTP API and the RPC client each convert them to their wire form. */
export interface TaskState {
  readonly State: "pending" | "running" | "dead";
  readonly Failed: boolean;
  readonly Restarts: number;
  readonly startedAtMs?: number;
  readonly finishedAtMs?: number;
  readonly lastRestartAtMs?: number;
  /** The latest ten, oldest first. */
  readonly Events: readonly TaskEvent[];
}

export interface TaskEvent {
  readonly Type: string;
  readonly atMs: number;
  readonly DisplayMessage: string;
  readonly Details: Readonly<Record<string, string>>;
  readonly FailsTask?: boolean;
}

export type EventDraft = Omit<TaskEvent, "atMs">;

export function taskPorts({ Networks }: AllocatedTaskResources): AllocatedPort[] {
  return (Networks ?? []).flatMap(({ IP, ReservedPorts, DynamicPorts }) =>
    [...(ReservedPorts ?? []), ...(DynamicPorts ?? [])].map((port) => ({ ...port, HostIP: IP })),
  );
}

/** The group's, then each task's. */
export function allPorts({ Shared, Tasks }: AllocatedResources): AllocatedPort[] {
  return [...(Shared.Ports ?? []), ...Object.values(Tasks).flatMap(taskPorts)];
}

export function isTerminal(status: string): boolean {
  return status === "complete" || status === "failed";
}
