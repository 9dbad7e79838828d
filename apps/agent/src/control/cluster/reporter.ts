import { sleep } from "@cgwarden/core";
import { type Allocation, type AllocationState, isTerminal } from "../../model/allocation.ts";
import type { NodeContext } from "../../ports/context.ts";
import { toWireTaskStates } from "../../wire/tasks.ts";
import { awaitsReplacement } from "./disconnect.ts";
import type { Heartbeat } from "./heartbeat.ts";
import { type Link, repeatOn } from "./link.ts";
import type { Placements } from "./placements.ts";

/** Every report is a Raft write, so changes that come close together travel as one. */
const GATHER_MS = 20;
const REPORTED_AT_ONCE = 256;

/** Sends each allocation's latest durable state, until a server has acknowledged it. */
export class Reporter {
  readonly #context: NodeContext;
  readonly #placements: Placements;
  readonly #latest = new Map<string, AllocationState>();
  readonly #unsent = new Set<string>();
  #wake: () => void = () => {};

  constructor(context: NodeContext, placements: Placements) {
    this.#context = context;
    this.#placements = placements;
  }

  note(id: string, state: AllocationState): void {
    this.#latest.set(id, state);
    this.repeat(id);
  }

  repeat(id: string): void {
    this.#unsent.add(id);
    this.#wake();
  }

  /** A node that returns stays `initializing` until it has reported on its allocations and then beats again. */
  run(link: Link, heartbeat: Heartbeat): Promise<void> {
    for (const [id, state] of this.#latest) if (!isTerminal(state.ClientStatus)) this.#unsent.add(id);
    let returning = this.#unsent.size > 0;
    link.signal.addEventListener("abort", () => this.#wake());
    return repeatOn(link, this.#context, "report on allocations", async () => {
      if (this.#unsent.size === 0) {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
      await sleep(this.#context.clock, GATHER_MS, link.signal);
      await this.#send(link, heartbeat);
      if (returning) heartbeat.beatNow();
      returning = false;
    });
  }

  async #send(link: Link, heartbeat: Heartbeat): Promise<void> {
    for (const id of this.#latest.keys()) if (!this.#placements.get(id)) this.#latest.delete(id);
    const ids = [...this.#unsent].slice(0, REPORTED_AT_ONCE);
    const Alloc = ids.flatMap((id) => {
      this.#unsent.delete(id);
      const allocation = this.#placements.get(id);
      const state = this.#latest.get(id);
      return allocation && state ? [toReport(this.#context.node.ID, allocation, state)] : [];
    });
    if (Alloc.length === 0) return;
    const needsEvaluation = Alloc.some(({ ID, ClientStatus }) => {
      const allocation = this.#placements.get(ID);
      return allocation && awaitsReplacement(allocation, ClientStatus);
    });
    try {
      await link.call("Node.UpdateAlloc", { Alloc });
      if (needsEvaluation) await heartbeat.askForEvaluation();
    } catch (error) {
      for (const id of ids) this.#unsent.add(id);
      throw error;
    }
    this.#placements.settle(Alloc.filter(({ ClientStatus }) => isTerminal(ClientStatus)).map(({ ID }) => ID));
  }
}

interface Report extends Readonly<Record<string, unknown>> {
  readonly ID: string;
  readonly ClientStatus: string;
}

function toReport(NodeID: string, { ID, DeploymentID = "" }: Allocation, state: AllocationState): Report {
  const { ClientStatus, ClientDescription, health } = state;
  // After an update in place, the verdict for the last deployment says nothing of the new one.
  const isCurrent = health?.deploymentId === DeploymentID;
  return {
    ...{ ID, NodeID, ClientStatus, ClientDescription },
    TaskStates: toWireTaskStates(state.TaskStates),
    DeploymentStatus: isCurrent ? { Healthy: health.healthy, Timestamp: new Date(health.atMs) } : undefined,
  };
}
