import { readConsulAttributes } from "../external/consul/attributes.ts";
import { ConsulClient } from "../external/consul/client.ts";
import type { AgentServices } from "../external/consul/services.ts";
import { type Attributes, ProviderWatch, type WatchContext } from "./provider-watch.ts";

/** The node's Consul agent: looks for it, and holds what is registered there. */
export class ConsulWatch {
  readonly #context: WatchContext;
  readonly #watch: ProviderWatch;
  #services: Promise<AgentServices> | undefined;
  #isRestored = false;

  constructor(context: WatchContext) {
    this.#context = context;
    this.#watch = new ProviderWatch("Consul", context);
  }

  get problem(): string | undefined {
    return this.#watch.problem;
  }

  start(ownAddress: string, onChange: (attributes: Attributes) => void): Promise<void> {
    const client = new ConsulClient(this.#context.config.consul);
    const read = (signal: AbortSignal): Promise<Attributes> => readConsulAttributes(client, ownAddress, signal);
    return this.#watch.start({ address: client.address, trustsStore: this.#hasRegistrations, read, onChange });
  }

  services(): Promise<AgentServices> {
    const { config, store, clock, log } = this.#context;
    this.#services ??= import("../external/consul/services.ts").then(({ AgentServices }) => {
      const services = new AgentServices({ config: config.consul, store, clock, warn: (text) => log.warn(text) });
      if (this.#isRestored) services.start();
      return services;
    });
    return this.#services;
  }

  /** From now on, what no task has claimed is removed. */
  async restored(): Promise<void> {
    if (this.#services || this.#hasRegistrations) (await this.services()).start();
    this.#isRestored = true;
  }

  async close(): Promise<void> {
    this.#watch.close();
    await (await this.#services?.catch(() => undefined))?.close();
  }

  get #hasRegistrations(): boolean {
    return this.#context.store.values("consul").length > 0;
  }
}
