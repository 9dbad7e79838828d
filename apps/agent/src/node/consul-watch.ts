import { isDeepStrictEqual } from "node:util";
import { sleep } from "@cgwarden/core";
import { readConsulAttributes } from "../external/consul/attributes.ts";
import { ConsulClient } from "../external/consul/client.ts";
import type { AgentServices } from "../external/consul/services.ts";
import { messageOf } from "../model/errors.ts";
import type { NodeContext } from "../ports/context.ts";
import { waitUpTo } from "../util/waiting.ts";
import { isFingerprintOn } from "./fingerprints.ts";

type Context = Pick<NodeContext, "config" | "store" | "clock" | "log">;
type Attributes = Readonly<Record<string, string>>;

const PROBE_MS = { whileAbsent: 5000, onceFound: 60_000 } as const;
/** One that is there answers at once, and one that hangs must not hold up the restore. */
const PATIENCE_MS = 250;

/** The node's Consul agent: looks for it, and holds what is registered there. */
export class ConsulWatch {
  readonly #context: Context;
  readonly #closed = new AbortController();
  #attributes: Attributes | undefined;
  #absence = "that has not answered yet";
  #services: Promise<AgentServices> | undefined;
  #isRestored = false;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Why no job can count on it. As in Nomad, one that has been found is counted on from then on. */
  get problem(): string | undefined {
    return this.#attributes ? undefined : this.#absence;
  }

  /** `onChange` is also called when only `problem` has changed. */
  async start(ownAddress: string, onChange: (attributes: Attributes) => void): Promise<void> {
    const { config, store, clock } = this.#context;
    if (!isFingerprintOn("consul", config.client)) {
      this.#absence = 'the agent\'s options turn the fingerprint "consul" off';
      return;
    }
    // Servers would take system jobs off a node that came back without them.
    if (this.#hasRegistrations) this.#attributes = store.get("meta", "consul") as Attributes | undefined;
    if (this.#attributes) onChange(this.#attributes);
    const probe = (): Promise<void> => this.#probe(ownAddress, onChange);
    const first = probe();
    void first.then(async () => {
      const { signal } = this.#closed;
      while (!signal.aborted) {
        await sleep(clock, this.#attributes ? PROBE_MS.onceFound : PROBE_MS.whileAbsent, signal);
        if (!signal.aborted) await probe();
      }
    });
    await waitUpTo(clock, PATIENCE_MS, first);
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
    this.#closed.abort();
    await (await this.#services?.catch(() => undefined))?.close();
  }

  get #hasRegistrations(): boolean {
    return this.#context.store.values("consul").length > 0;
  }

  async #probe(ownAddress: string, onChange: (attributes: Attributes) => void): Promise<void> {
    const { config, store, log } = this.#context;
    const { signal } = this.#closed;
    const client = new ConsulClient(config.consul);
    try {
      const found = await readConsulAttributes(client, ownAddress, signal);
      if (signal.aborted || isDeepStrictEqual(found, this.#attributes)) return;
      this.#attributes = found;
      log.info("found Consul", { address: client.address, version: found["consul.version"] });
      onChange(found);
      store
        .write([{ table: "meta", key: "consul", value: found }])
        .catch((error: unknown) => log.warn(`cannot store what Consul says of itself: ${messageOf(error)}`));
    } catch (error) {
      const absence = messageOf(error).replace(/^cannot use Consul: /, "");
      if (signal.aborted || this.#attributes || absence === this.#absence) return;
      this.#absence = absence;
      onChange({});
    }
  }
}
