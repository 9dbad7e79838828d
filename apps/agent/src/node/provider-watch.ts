import { isDeepStrictEqual } from "node:util";
import { sleep } from "@cgwarden/core";
import { messageOf } from "../model/errors.ts";
import type { NodeContext } from "../ports/context.ts";
import { waitUpTo } from "../util/waiting.ts";
import { isFingerprintOn } from "./fingerprints.ts";

export type WatchContext = Pick<NodeContext, "config" | "store" | "clock" | "log">;
export type Attributes = Readonly<Record<string, string>>;

export interface Search {
  /** For the log. */
  readonly address: string;
  /** Whether what an earlier agent found counts until it answers. */
  readonly trustsStore: boolean;
  read(signal: AbortSignal): Promise<Attributes>;
  /** Also called when only `problem` has changed. */
  onChange(attributes: Attributes): void;
}

const PROBE_MS = { whileAbsent: 5000, onceFound: 60_000 } as const;
/** One that is there answers at once, and one that hangs must not hold up the restore. */
const PATIENCE_MS = 250;

/** Looks for Consul or Vault, and keeps the node's attributes of it up to date. */
export class ProviderWatch {
  readonly #title: "Consul" | "Vault";
  readonly #name: string;
  readonly #context: WatchContext;
  readonly #closed = new AbortController();
  #attributes: Attributes | undefined;
  #absence = "that has not answered yet";

  constructor(title: "Consul" | "Vault", context: WatchContext) {
    this.#title = title;
    this.#name = title.toLowerCase();
    this.#context = context;
  }

  /** Why no job can count on it. As in Nomad, one that has been found is counted on from then on. */
  get problem(): string | undefined {
    return this.#attributes ? undefined : this.#absence;
  }

  async start(search: Search): Promise<void> {
    const { config, store, clock } = this.#context;
    if (!isFingerprintOn(this.#name, config.client)) {
      this.#absence = `the agent's options turn the fingerprint "${this.#name}" off`;
      return;
    }
    // Servers would take system jobs off a node that came back without them.
    if (search.trustsStore) this.#attributes = store.get("meta", this.#name) as Attributes | undefined;
    if (this.#attributes) search.onChange(this.#attributes);
    const first = this.#probe(search);
    void first.then(async () => {
      const { signal } = this.#closed;
      while (!signal.aborted) {
        await sleep(clock, this.#attributes ? PROBE_MS.onceFound : PROBE_MS.whileAbsent, signal);
        if (!signal.aborted) await this.#probe(search);
      }
    });
    await waitUpTo(clock, PATIENCE_MS, first);
  }

  close(): void {
    this.#closed.abort();
  }

  async #probe({ address, read, onChange }: Search): Promise<void> {
    const { store, log } = this.#context;
    const { signal } = this.#closed;
    try {
      const found = await read(signal);
      if (signal.aborted || isDeepStrictEqual(found, this.#attributes)) return;
      this.#attributes = found;
      log.info(`found ${this.#title}`, { address, version: found[`${this.#name}.version`] });
      onChange(found);
      store
        .write([{ table: "meta", key: this.#name, value: found }])
        .catch((error: unknown) => log.warn(`cannot store what ${this.#title} says of itself: ${messageOf(error)}`));
    } catch (error) {
      const absence = messageOf(error).replace(`cannot use ${this.#title}: `, "");
      if (signal.aborted || this.#attributes || absence === this.#absence) return;
      this.#absence = absence;
      onChange({});
    }
  }
}
