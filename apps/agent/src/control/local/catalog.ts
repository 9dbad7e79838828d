import { isDeepStrictEqual } from "node:util";
import type { Clock } from "@cgwarden/core";
import type { NamespaceServices, ServiceInstance, ServiceRegistration } from "../../model/service.ts";
import { namesOf } from "../../model/service.ts";
import type { Blocking, Indexed, ServiceCatalog } from "../../ports/workloads.ts";
import { Indexes } from "../../util/indexes.ts";
import { Watchers } from "./watchers.ts";

/** The services of this node. Nothing is stored: what still runs registers again during the restore. */
export class LocalCatalog implements ServiceCatalog {
  readonly #byOwner = new Map<string, readonly ServiceRegistration[]>();
  readonly #indexes: Indexes<never>;
  readonly #watchers: Watchers;

  constructor(clock: Clock) {
    // Milliseconds, so that the index does not go back across a restart.
    this.#indexes = new Indexes(Math.max(1, Math.floor(clock.now())));
    this.#watchers = new Watchers(clock);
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

  async services(namespace: string, name: string, blocking: Blocking): Promise<Indexed<ServiceRegistration[]>> {
    await this.#watchers.wait(`${namespace}\0${name}`, this.index(), blocking);
    const value = this.list().filter((one) => one.ServiceName === name && one.Namespace === namespace);
    return { value, index: this.index() };
  }

  async serviceNames(namespace: string, blocking: Blocking): Promise<Indexed<NamespaceServices[]>> {
    await this.#watchers.wait(namespace, this.index(), blocking);
    return { value: namesOf(this.list().filter((one) => one.Namespace === namespace)), index: this.index() };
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
    const before = this.#byOwner.get(owner) ?? [];
    if (registrations.length > 0) this.#byOwner.set(owner, registrations);
    else this.#byOwner.delete(owner);
    this.#indexes.advance(this.index() + 1, []);
    for (const one of [...before, ...registrations]) {
      if (before.includes(one) && registrations.includes(one)) continue;
      this.#watchers.wake(one.Namespace);
      this.#watchers.wake(`${one.Namespace}\0${one.ServiceName}`);
    }
  }
}
