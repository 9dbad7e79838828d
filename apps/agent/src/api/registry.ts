import { Serial } from "@cgwarden/core/util";
import type { Store } from "../ports/store.ts";
import { Indexes } from "../util/indexes.ts";

/** A namespace or a node pool. */
export interface Named {
  readonly Name: string;
  readonly Description: string;
  readonly Meta: Readonly<Record<string, string>> | null;
  readonly CreateIndex: number;
  readonly ModifyIndex: number;
}

export type Kind = "namespaces" | "pools";
export type Applied = Readonly<Record<Kind, readonly Named[]>>;

const KEY = "registry";
const registries = new WeakMap<Store, Registry>();

export function registryOf({ store }: { readonly store: Store }): Registry {
  const registry = registries.get(store) ?? new Registry(store);
  registries.set(store, registry);
  return registry;
}

/** The namespaces and node pools that have been applied. They are few, so they are one record. */
class Registry {
  readonly #store: Store;
  readonly #turns = new Serial();
  readonly #indexes: Indexes<never>;
  #applied: Applied;

  constructor(store: Store) {
    const stored = store.get("meta", KEY) as { index: number; applied: Applied } | undefined;
    this.#store = store;
    this.#applied = stored?.applied ?? { namespaces: [], pools: [] };
    this.#indexes = new Indexes(stored?.index ?? 1);
  }

  get applied(): Applied {
    return this.#applied;
  }

  index(): number {
    return this.#indexes.get();
  }

  changed(index: number, signal: AbortSignal): Promise<void> {
    return this.#indexes.changed(index, signal);
  }

  /** Resolves with the change's index once it is durable. */
  change(edit: (applied: Applied, index: number) => Partial<Applied>): Promise<number> {
    return this.#turns.run(async () => {
      const index = this.index() + 1;
      const applied = { ...this.#applied, ...edit(this.#applied, index) };
      await this.#store.write([{ table: "meta", key: KEY, value: { index, applied } }]);
      this.#applied = applied;
      this.#indexes.advance(index, []);
      return index;
    });
  }
}
