import type { Gpu } from "./gpus.ts";
import type { HostNetwork } from "./networks.ts";
import type { NodeIdentity } from "./node.ts";
import type { NumaNodes } from "./numa.ts";

/** This node, with what it has to give. `drivers` and `Attributes` are always the latest. */
export interface LocalNode extends NodeIdentity {
  readonly resources: NodeResources;
  readonly networkModes?: NetworkModes;
  readonly hostVolumes?: Readonly<Record<string, HostVolume>>;
  readonly drivers: Readonly<Record<string, DriverStatus>>;
  /** Why a provider of services, `consul` or `nomad`, cannot be used here for now. */
  providerProblem?(provider: string): string | undefined;
  /** Absent with `--no-cgroups`. */
  readonly cgroupParent?: string;
}

export interface HostVolume {
  readonly path: string;
  readonly readOnly: boolean;
}

/** The values of a network's `mode`, other than `host`. */
export interface NetworkModes {
  readonly available: readonly string[];
  /** By mode, what the host lacks for it. */
  readonly problems: Readonly<Record<string, string>>;
  /** Why any other is not there. */
  readonly otherwise: string;
}

/** Totals. Tasks may have them less `reserved`. */
export interface NodeResources {
  readonly cpuMHz: number;
  readonly memoryMB: number;
  readonly diskMB: number;
  readonly totalCores: number;
  /** The cores that tasks run on, with `reserved.cores` taken out already. */
  readonly reservableCores: readonly number[];
  readonly numaNodes?: NumaNodes;
  /** Absent unless they were looked for, and could be. */
  readonly gpus?: readonly Gpu[];
  readonly gpuProblem?: string;
  /** The address that ports are given out on, and its interface. */
  readonly address: string;
  readonly device: string;
  /** That one among them. */
  readonly hostNetworks?: readonly HostNetwork[];
  readonly minDynamicPort: number;
  readonly maxDynamicPort: number;
  readonly reserved: {
    readonly cpuMHz: number;
    readonly memoryMB: number;
    readonly diskMB: number;
    readonly cores: readonly number[];
    readonly ports: readonly number[];
  };
}

export interface DriverStatus {
  readonly healthy: boolean;
  readonly description: string;
  /** It has been healthy, if it is not now. */
  readonly detected?: boolean;
  /** It is not healthy, but may become so while the agent runs. */
  readonly mayRecover?: boolean;
  /** The node's attributes under `driver.<name>.`, while it is healthy. */
  readonly attributes?: Readonly<Record<string, string>>;
}

/** What a task's `cpu` is measured against. */
export function mhzPerCore({ cpuMHz, totalCores }: NodeResources): number {
  return cpuMHz / Math.max(1, totalCores);
}
