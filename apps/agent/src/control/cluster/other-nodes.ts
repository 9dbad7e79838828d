import type { Readable } from "node:stream";
import { sleep } from "@cgwarden/core";
import type { Allocation } from "../../model/allocation.ts";
import { messageOf, UserError } from "../../model/errors.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { OtherNodes } from "../../ports/other-nodes.ts";
import { Latch } from "../../util/latch.ts";
import { unlessAborted } from "../../util/waiting.ts";
import { hasEnded, type ServerAllocation } from "./server-allocation.ts";
import { backoffMs, type ServerConnection } from "./server-connection.ts";

interface AllocationReply {
  readonly Index: number;
  readonly Alloc?: (ServerAllocation & { readonly NodeID: string }) | null;
}

interface NodeReply {
  readonly Node?: { Name: string; Status: string; HTTPAddr?: string; TLSEnabled?: boolean } | null;
}

const BLOCK_MS = 60_000;

/** Asks the servers, over whichever connection there is, about what runs elsewhere. */
export class ClusterNodes implements OtherNodes {
  readonly #context: Omit<NodeContext, "runner">;
  /** By the allocation that may use it. */
  readonly #tokens = new Map<string, string>();
  readonly #closed = new AbortController();
  #connected = new Latch<ServerConnection>();

  constructor(context: Omit<NodeContext, "runner">) {
    this.#context = context;
  }

  /** Once it has given the first list, and so the tokens. */
  use(server: ServerConnection): void {
    if (server.signal.aborted) return;
    this.#connected.open(server);
    server.signal.addEventListener("abort", () => {
      this.#connected = new Latch();
    });
  }

  /** A stopped allocation gets no token any more, but its successor here may still need the old one. */
  noteTokens(tokens: Readonly<Record<string, string>>, listed: ReadonlySet<string>): void {
    for (const id of this.#tokens.keys()) if (!listed.has(id)) this.#tokens.delete(id);
    for (const [id, token] of Object.entries(tokens)) this.#tokens.set(id, token);
  }

  close(): void {
    this.#closed.abort();
  }

  async whenEnded(AllocID: string, signal: AbortSignal, onWait: () => void): Promise<void> {
    const { clock, log } = this.#context;
    const closed = this.#closed.signal;
    for (let [index, failures] = [0, 0]; !signal.aborted; ) {
      try {
        const query = { AllocID, MinQueryIndex: index, MaxQueryTime: BLOCK_MS * 1e6 };
        const { Alloc, Index } = await this.#call<AllocationReply>("Alloc.GetAlloc", query, signal);
        if (!Alloc || hasEnded(Alloc) || Alloc.ClientStatus === "unknown") return;
        if (index === 0) onWait();
        [index, failures] = [Index, 0];
      } catch (error) {
        if (signal.aborted || /Unknown allocation/.test(messageOf(error))) return;
        if (!closed.aborted)
          log.warn("Cannot ask after an allocation; trying again", { id: AllocID, error: messageOf(error) });
        await sleep(clock, backoffMs(++failures), closed);
      }
    }
  }

  async fetchData({ ID, PreviousAllocation: AllocID = "" }: Allocation, signal: AbortSignal): Promise<Readable> {
    const { Alloc } = await this.#call<AllocationReply>("Alloc.GetAlloc", { AllocID }, signal);
    if (!Alloc || Alloc.NodeID === this.#context.node.ID) throw new UserError("it has been collected");
    const { Node } = await this.#call<NodeReply>("Node.GetNode", { NodeID: Alloc.NodeID }, signal);
    if (!Node) throw new UserError("its node has left the cluster");
    if (!Node.HTTPAddr) throw new UserError(`its node ${Node.Name} advertises no HTTP address`);
    const { requestSnapshot } = await import("./snapshot-client.ts");
    const source = { address: Node.HTTPAddr, usesTls: Boolean(Node.TLSEnabled), token: this.#tokens.get(ID) ?? "" };
    return requestSnapshot(AllocID, source, this.#context.config, signal).catch((error: unknown) => {
      if (!["down", "disconnected"].includes(Node.Status)) throw error;
      throw new UserError(`its node ${Node.Name} is ${Node.Status}: ${messageOf(error)}`);
    });
  }

  /** Once the node has left the cluster, this waits for `signal` alone. */
  async #call<Reply>(method: string, args: object, signal: AbortSignal): Promise<Reply> {
    const server = await unlessAborted(this.#connected.promise, signal);
    return unlessAborted(server.call<Reply>(method, args, BLOCK_MS * 1.5), signal);
  }
}
