import { chooseGpus, type Gpu } from "../../../model/gpus.ts";
import type { NodeResources } from "../../../model/local-node.ts";
import type { HostNetwork } from "../../../model/networks.ts";
import { freeByNode } from "../../../model/numa.ts";
import { claimOf, type Demand, NO_DEMAND, type PortClaim } from "./demand.ts";

/** What other users of the same cgroup parent have. */
export interface ForeignCores {
  readonly reserved: number;
  readonly sharing: boolean;
  /** The cores that anybody has reserved in the tree, our own tasks included. */
  readonly taken?: readonly number[];
}

export interface Capacity {
  readonly resources: NodeResources;
  readonly foreign: ForeignCores;
}

export interface Shortage {
  /** As Nomad names it. */
  readonly dimension: string;
  readonly reason: string;
}

/** A running sum of demands. One made from a `base` leaves that unchanged, so a plan can try things out. */
export class Usage {
  cpuMHz: number;
  memoryMB: number;
  cores: number;
  sharers: number;
  /** By a port's claim or a GPU's id. */
  readonly #holders = new Map<string, number>();
  readonly #base: Usage | undefined;

  constructor(base?: Usage) {
    this.#base = base;
    this.cpuMHz = base?.cpuMHz ?? 0;
    this.memoryMB = base?.memoryMB ?? 0;
    this.cores = base?.cores ?? 0;
    this.sharers = base?.sharers ?? 0;
  }

  add(demand: Demand, sign: 1 | -1 = 1): void {
    this.cpuMHz += sign * demand.cpuMHz;
    this.memoryMB += sign * demand.memoryMB;
    this.cores += sign * demand.cores;
    this.sharers += sign * demand.sharers;
    for (const claim of [...demand.ports, ...(demand.gpuIds ?? [])]) {
      const holders = (this.#holders.get(claim) ?? 0) + sign;
      if (holders === 0) this.#holders.delete(claim);
      else this.#holders.set(claim, holders);
    }
  }

  holders(claim: string): number {
    return (this.#holders.get(claim) ?? 0) + (this.#base?.holders(claim) ?? 0);
  }

  freeGpus({ gpus = [] }: NodeResources): Gpu[] {
    return gpus.filter(({ id }) => this.holders(id) <= 0);
  }

  /** Why `demand` does not fit. If it takes the place of `present`, only what grows has to. */
  shortage(demand: Demand, capacity: Capacity, present: Demand = NO_DEMAND): Shortage | undefined {
    const { resources } = capacity;
    const cores = this.#coreShortage(demand, capacity, present) ?? numaShortage(demand, capacity, present);
    if (cores) return { dimension: "cores", reason: cores };
    for (const [dimension, field, unit] of AMOUNTS) {
      const total = resources[field] - resources.reserved[field];
      const free = Math.max(0, total - this[field] + present[field]);
      if (demand[field] > present[field] && demand[field] > free) {
        return { dimension, reason: `it needs ${demand[field]} ${unit}, and ${free} of ${total} are free` };
      }
    }
    const gpus = present.gpuIds ? undefined : this.#gpuShortage(demand, resources);
    if (gpus) return { dimension: "devices: no devices match request", reason: gpus };
    const port = demand.ports.find(
      (claim) => !present.ports.includes(claim) && (this.holders(claim) > 0 || isKeptByHost(claim, resources)),
    );
    if (port === undefined) return undefined;
    return { dimension: `network: reserved port collision ${port}`, reason: `port ${port} is taken` };
  }

  #gpuShortage({ gpuRequests }: Demand, resources: NodeResources): string | undefined {
    if (!gpuRequests || chooseGpus(gpuRequests, this.freeGpus(resources))) return undefined;
    const needs = `it needs ${gpuRequests.map(({ count, model }) => `${count} ${model || "GPU"}`).join(" and ")}`;
    const { gpus, gpuProblem = 'the agent has no plugin "nomad-device-nvidia" block' } = resources;
    if (!gpus) return `${needs}, and ${gpuProblem}`;
    const free = this.freeGpus(resources).map(({ model }) => model);
    const left = free.length > 0 ? `these are free: ${free.join(", ")}` : "none is free";
    return `${needs}, and of the node's ${gpus.length} GPUs ${left}`;
  }

  #coreShortage(demand: Demand, { resources, foreign }: Capacity, present: Demand): string | undefined {
    if (demand.cores <= present.cores && demand.sharers <= present.sharers) return undefined;
    const total = resources.reservableCores.length;
    const free = Math.max(0, total - this.cores + present.cores - foreign.reserved);
    const strangers = foreign.reserved > 0 ? ` (other programs under the cgroup parent hold ${foreign.reserved})` : "";
    if (demand.cores > free) return `it needs ${demand.cores} cores, and ${free} of ${total} are free${strangers}`;
    const shared = foreign.sharing || this.sharers - present.sharers + demand.sharers > 0;
    if (!shared || demand.cores < free) return undefined;
    return demand.cores > 0
      ? `it would reserve the last shared core, which tasks without "cores" need${strangers}`
      : `every core is reserved, so none is left to share${strangers}`;
  }
}

export function isKeptByHost(claim: PortClaim, node: NodeResources): boolean {
  const port = Number.parseInt(claim, 10);
  const keeps = ({ address, reservedPorts }: HostNetwork): boolean =>
    reservedPorts.includes(port) && claimOf(port, address, node) === claim;
  return node.reserved.ports.includes(port) || (node.hostNetworks ?? []).some(keeps);
}

const AMOUNTS = [
  ["cpu", "cpuMHz", "MHz of CPU"],
  ["memory", "memoryMB", "MiB of memory"],
] as const;

function numaShortage(
  { coresOnOneNode = 0 }: Demand,
  { resources, foreign }: Capacity,
  present: Demand,
): string | undefined {
  if (coresOnOneNode <= (present.coresOnOneNode ?? 0) || !resources.numaNodes) return undefined;
  const most = (taken: readonly number[]): number =>
    freeByNode(resources.numaNodes ?? [], taken).at(-1)?.cores.length ?? 0;
  const free = Math.min(most([]), most(foreign.taken ?? []) + present.cores);
  return coresOnOneNode > free
    ? `it needs ${coresOnOneNode} cores on one NUMA node, and none has more than ${free} free`
    : undefined;
}
