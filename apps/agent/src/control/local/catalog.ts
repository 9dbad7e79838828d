import { isDeepStrictEqual } from "node:util";
import type { Clock } from "@cgwarden/core";
import type { ServiceInstance, ServiceRegistration } from "../../model/service.ts";
import type { BlockingQuery, Indexed, ServiceCatalog, WorkloadApi } from "../../ports/workloads.ts";
import { Indexes } from "../../util/indexes.ts";

/** The services of this node. Nothing is stored: what still runs registers again during the restore. */
export class LocalCatalog implements ServiceCatalog, WorkloadApi {
  readonly #byOwner = new Map<string, readonly ServiceRegistration[]>();
  readonly #indexes: Indexes<never>;

  constructor(clock: Clock) {
    // Milliseconds, so that the index does not go back across a restart.
    this.#indexes = new Indexes(Math.max(1, Math.floor(clock.now())));
  }

  async setServices(owner: string, instances: readonly ServiceInstance[]): Promise<void> {
    const before = this.#byOwner.get(owner) ?? [];
    const index = this.index() + 1;
    const after = instances.map((instance) => {
      const old = before.find(({ ID }) => ID === instance.ID);
      if (old && isDeepStrictEqual(old, { ...old, ...instance })) return old;
      return { ...instance, CreateIndex: old?.CreateIndex ?? index, ModifyIndex: index };
    });
    if (!isDeepStrictEqual(before, after)) this.#replace(owner, after);
  }

  async services(name: string, query: BlockingQuery): Promise<Indexed<readonly ServiceRegistration[]>> {
    await this.changed(query.afterIndex, query.signal);
    query.signal.throwIfAborted();
    const value = this.list().filter(
      ({ ServiceName, Namespace }) => ServiceName === name && Namespace === query.namespace,
    );
    return { value, index: this.index() };
  }

  index(): number {
    return this.#indexes.get();
  }

  changed(index: number, signal: AbortSignal): Promise<void> {
    return this.#indexes.changed(index, signal);
  }

  list(): ServiceRegistration[] {
    return [...this.#byOwner.values()].flat();
  }

  delete(namespace: string, id: string): boolean {
    for (const [owner, registrations] of this.#byOwner) {
      const rest = registrations.filter(({ ID, Namespace }) => ID !== id || Namespace !== namespace);
      if (rest.length === registrations.length) continue;
      this.#replace(owner, rest);
      return true;
    }
    return false;
  }

  #replace(owner: string, registrations: readonly ServiceRegistration[]): void {
    if (registrations.length > 0) this.#byOwner.set(owner, registrations);
    else this.#byOwner.delete(owner);
    this.#indexes.advance(this.index() + 1, []);
  }
}
