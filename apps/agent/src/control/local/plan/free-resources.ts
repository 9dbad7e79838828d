import type { Port, TaskGroup } from "@cgwarden/jobspec";
import type { AllocatedPort } from "../../../model/allocation.ts";
import { chooseGpus } from "../../../model/gpus.ts";
import { hostNetworkOf, portsOf } from "../../../model/networks.ts";
import { claimOf, type Demand, type GivenPorts, sharePorts, withGpus, withPorts } from "./demand.ts";
import { type Capacity, isKeptByHost, type Shortage, Usage } from "./usage.ts";

/** `soon`: it fits once the allocations that are stopping have ended. */
export type Fit = "now" | "soon" | Shortage;

export interface NodeUsage extends Capacity {
  /** By every allocation that has not ended. */
  readonly held: Usage;
  /** By those of them that are meant to run on. */
  readonly wanted: Usage;
  /** In [0, 1). */
  readonly random: () => number;
}

/** The node's free room while one plan is made. Nothing is given out twice, even for the moment that a stop takes. */
export class FreeResources {
  readonly #source: NodeUsage;
  readonly #held: Usage;
  readonly #wanted: Usage;

  constructor(source: NodeUsage) {
    this.#source = source;
    this.#held = new Usage(source.held);
    this.#wanted = new Usage(source.wanted);
  }

  stop(demand: Demand): void {
    this.#wanted.add(demand, -1);
  }

  /** Stops `present` only if `demand` then fits. */
  makeWay(present: Demand, demand: Demand): Shortage | undefined {
    this.#wanted.add(present, -1);
    const shortage = this.#wanted.shortage(demand, this.#source);
    if (shortage) this.#wanted.add(present);
    return shortage;
  }

  resize(present: Demand, demand: Demand): Fit {
    const fit = this.#fit(demand, present);
    if (fit !== "now") return fit;
    for (const usage of [this.#held, this.#wanted]) {
      usage.add(present, -1);
      usage.add({ ...demand, gpuIds: present.gpuIds });
    }
    return fit;
  }

  /** Keeps room for one allocation that a later plan will place. */
  promise(demand: Demand): Exclude<Fit, "now"> {
    const shortage = this.#wanted.shortage(demand, this.#source);
    if (!shortage) this.#wanted.add(demand);
    return shortage ?? "soon";
  }

  /** Takes room for one allocation of `group`, and returns its ports and GPUs. */
  place(group: TaskGroup, demand: Demand): GivenPorts | Exclude<Fit, "now"> {
    if (this.#fit(demand) !== "now") return this.promise(demand);
    const { resources } = this.#source;
    const addressOf = (port: Port): string => hostNetworkOf(port, resources)?.address ?? resources.address;
    const chosen = new Map<Port, AllocatedPort>();
    const choose = (port: Port, Value: number): unknown =>
      chosen.set(port, { Label: port.Label, Value, To: port.To, HostIP: addressOf(port) });
    for (const port of portsOf(group, "ReservedPorts")) choose(port, port.Value);
    for (const port of portsOf(group, "DynamicPorts")) {
      const value = this.#freePort([...chosen.values()]);
      if (value === undefined) {
        return { dimension: "network: dynamic port selection failed", reason: "every dynamic port is taken" };
      }
      choose(port, value);
    }
    const gpus = demand.gpuRequests && chooseGpus(demand.gpuRequests, this.#held.freeGpus(resources));
    const taken = withGpus(withPorts(demand, [...chosen.values()], resources), gpus);
    for (const usage of [this.#held, this.#wanted]) usage.add(taken);
    return { ...sharePorts(group, chosen), gpus };
  }

  #fit(demand: Demand, present?: Demand): Fit {
    const shortage = this.#wanted.shortage(demand, this.#source, present);
    return shortage ?? (this.#held.shortage(demand, this.#source, present) ? "soon" : "now");
  }

  /** Free on every address, as its task may listen on all of them. */
  #freePort(chosen: readonly AllocatedPort[]): number | undefined {
    const { resources } = this.#source;
    const { minDynamicPort, maxDynamicPort, hostNetworks = [] } = resources;
    const addresses = [...new Set([resources.address, ...hostNetworks.map(({ address }) => address)])];
    const count = maxDynamicPort - minDynamicPort + 1;
    const first = Math.floor(this.#source.random() * count);
    for (let step = 0; step < count; step++) {
      const port = minDynamicPort + ((first + step) % count);
      const taken = addresses
        .map((address) => claimOf(port, address, resources))
        .some(
          (claim) => this.#held.holders(claim) > 0 || this.#wanted.holders(claim) > 0 || isKeptByHost(claim, resources),
        );
      if (!taken && !chosen.some(({ Value }) => Value === port)) return port;
    }
    return undefined;
  }
}
