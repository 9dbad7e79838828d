import type { Release } from "@cgwarden/core";

/** The callbacks that want to hear of one kind of event. */
export class Listeners<Args extends readonly unknown[]> {
  readonly #callbacks = new Set<(...args: Args) => void>();

  add(callback: (...args: Args) => void): Release {
    this.#callbacks.add(callback);
    return () => void this.#callbacks.delete(callback);
  }

  notify(...args: Args): void {
    for (const callback of this.#callbacks) callback(...args);
  }
}
