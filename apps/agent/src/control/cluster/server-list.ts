import { messageOf } from "../../model/errors.ts";
import type { NodeContext } from "../../ports/context.ts";

type Context = Pick<NodeContext, "config" | "store" | "log">;

interface Stored {
  readonly configured: readonly string[];
  readonly discovered: readonly string[];
}

const KEY = "servers";
const RPC_PORT = 4647;

/** The configured servers, and those that they have named. */
export class ServerList {
  readonly #context: Context;
  readonly #configured: readonly string[];
  #discovered: readonly string[];

  constructor(context: Context) {
    this.#context = context;
    this.#configured = context.config.client.servers.toSorted();
    const stored = context.store.get("cluster", KEY) as Stored | undefined;
    // A node that is pointed at wholly other servers must not find its way back to the old ones.
    const sameCluster = stored?.configured.some((address) => this.#configured.includes(address));
    this.#discovered = (sameCluster && stored?.discovered) || [];
  }

  /** Each server once, in random order so that nodes spread out, with the one that has just failed last. */
  round(failed?: string): string[] {
    return [...new Set([...this.#configured, ...this.#discovered])]
      .map((address) => ({ address, rank: address === failed ? 1 : Math.random() }))
      .sort((one, other) => one.rank - other.rank)
      .map(({ address }) => address);
  }

  discover(addresses: readonly string[]): void {
    const discovered = addresses.toSorted();
    if (discovered.length === 0 || discovered.join() === this.#discovered.join()) return;
    this.#discovered = discovered;
    const { store, log } = this.#context;
    const value: Stored = { configured: this.#configured, discovered };
    store
      .write([{ table: "cluster", key: KEY, value }])
      .catch((error: unknown) => log.warn("Cannot save the list of servers", { error: messageOf(error) }));
  }
}

/** Reads `host:port` or `[v6]:port`. */
export function splitAddress(address: string): { host: string; port: number } {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(address) ?? [];
  return { host: bracketed ?? plain ?? address, port: Number(port ?? RPC_PORT) };
}
