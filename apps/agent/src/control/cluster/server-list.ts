import { messageOf } from "../../model/errors.ts";
import type { NodeContext } from "../../ports/context.ts";

type Context = Pick<NodeContext, "config" | "store" | "log">;

interface Stored {
  readonly configured: readonly string[];
  readonly discovered: readonly string[];
}

const KEY = "servers";
const RPC_PORT = 4647;

/** The configured servers, those that they have named, and those that Consul lists. */
export class ServerList {
  readonly #context: Context;
  readonly #configured: readonly string[];
  #discovered: readonly string[];
  #inConsul: readonly string[] = [];
  #complaint: string | undefined;

  constructor(context: Context) {
    this.#context = context;
    this.#configured = context.config.client.servers.toSorted();
    const stored = context.store.get("cluster", KEY) as Stored | undefined;
    // A node that is pointed at wholly other servers must not find its way back to the old ones.
    const sameCluster =
      this.#configured.length === 0
        ? stored?.configured.length === 0
        : stored?.configured.some((address) => this.#configured.includes(address));
    this.#discovered = (sameCluster && stored?.discovered) || [];
  }

  /** Each server once, in random order so that nodes spread out, with the one that has just failed last. */
  round(failed?: string): string[] {
    return [...new Set([...this.#configured, ...this.#discovered, ...this.#inConsul])]
      .map((address) => ({ address, rank: address === failed ? 1 : Math.random() }))
      .sort((one, other) => one.rank - other.rank)
      .map(({ address }) => address);
  }

  /** For when no server is known, or none has answered. It does nothing unless the config has a `consul` block. */
  async askConsul(signal: AbortSignal): Promise<void> {
    const { config, log } = this.#context;
    if (config.client.expectsServers !== "from Consul") return;
    try {
      const { findServers } = await import("../../external/consul/find-servers.ts");
      this.#inConsul = await findServers(config.consul, signal);
      this.#complaint = undefined;
    } catch (error) {
      const problem = messageOf(error);
      if (!signal.aborted && problem !== this.#complaint) log.warn("Found no server through Consul", { problem });
      this.#complaint = problem;
    }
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
