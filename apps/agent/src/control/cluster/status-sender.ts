import { sleep } from "@cgwarden/core";
import { type Allocation, type AllocationState, isTerminal } from "../../model/allocation.ts";
import type { NodeContext } from "../../ports/context.ts";
import { Latch } from "../../util/latch.ts";
import { toDate, toWireTaskStates } from "../../wire/tasks.ts";
import type { AssignedAllocations } from "./assigned-allocations.ts";
import { awaitsReplacement } from "./disconnect.ts";
import type { Heartbeat } from "./heartbeat.ts";
import { repeatOn, type ServerConnection } from "./server-connection.ts";

/** Every report is a Raft write, so changes that come close together travel as one. */
const GATHER_MS = 20;
const REPORTED_AT_ONCE = 256;

/** Sends each allocation's latest durable state, until a server has acknowledged it. */
export class StatusSender {
  readonly #context: NodeContext;
  readonly #assigned: AssignedAllocations;
  readonly #latest = new Map<string, AllocationState>();
  readonly #unsent = new Set<string>();
  #wake = new Latch();

  constructor(context: NodeContext, assigned: AssignedAllocations) {
    this.#context = context;
    this.#assigned = assigned;
  }

  note(id: string, state: AllocationState): void {
    this.#latest.set(id, state);
    this.repeat(id);
  }

  repeat(id: string): void {
    this.#unsent.add(id);
    this.#wake.open();
  }

  /** A node that returns stays `initializing` until it has reported on its allocations and then beats again. */
  run(server: ServerConnection, heartbeat: Heartbeat): Promise<void> {
    for (const [id, state] of this.#latest) if (!isTerminal(state.ClientStatus)) this.#unsent.add(id);
    let returning = this.#unsent.size > 0;
    server.signal.addEventListener("abort", () => this.#wake.open());
    return repeatOn(server, this.#context, "report on allocations", async () => {
      if (this.#unsent.size === 0) {
        this.#wake = new Latch();
        await this.#wake.promise;
      }
      await sleep(this.#context.clock, GATHER_MS, server.signal);
      await this.#send(server, heartbeat);
      if (returning) heartbeat.beatNow();
      returning = false;
    });
  }

  async #send(server: ServerConnection, heartbeat: Heartbeat): Promise<void> {
    for (const id of this.#latest.keys()) if (!this.#assigned.get(id)) this.#latest.delete(id);
    const ids = [...this.#unsent].slice(0, REPORTED_AT_ONCE);
    const Alloc = ids.flatMap((id) => {
      this.#unsent.delete(id);
      const allocation = this.#assigned.get(id);
      const state = this.#latest.get(id);
      return allocation && state ? [toReport(this.#context.node.ID, allocation, state)] : [];
    });
    if (Alloc.length === 0) return;
    const needsEvaluation = Alloc.some(({ ID, ClientStatus }) => {
      const allocation = this.#assigned.get(ID);
      return allocation && awaitsReplacement(allocation, ClientStatus);
    });
    try {
      await server.call("Node.UpdateAlloc", { Alloc });
      if (needsEvaluation) await heartbeat.askForEvaluation();
    } catch (error) {
      for (const id of ids) this.#unsent.add(id);
      throw error;
    }
    this.#assigned.settle(Alloc.filter(({ ClientStatus }) => isTerminal(ClientStatus)).map(({ ID }) => ID));
  }
}

interface Report extends Readonly<Record<string, unknown>> {
  readonly ID: string;
  readonly ClientStatus: string;
}

function toReport(NodeID: string, { ID, DeploymentID = "" }: Allocation, state: AllocationState): Report {
  const { ClientStatus, ClientDescription, health, NetworkStatus } = state;
  // After an update in place, the verdict for the last deployment says nothing of the new one.
  const isCurrent = health?.deploymentId === DeploymentID;
  return {
    ...{ ID, NodeID, ClientStatus, ClientDescription, NetworkStatus },
    TaskStates: toWireTaskStates(state.TaskStates),
    DeploymentStatus: isCurrent ? { Healthy: health.healthy, Timestamp: toDate(health.atMs) } : undefined,
  };
}
