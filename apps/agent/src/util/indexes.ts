import type { Topic } from "../ports/scheduler.ts";

/** The index of each topic's last change, and the blocking queries that wait for the next. */
export class Indexes {
  readonly #latest: Record<Topic | "any", number>;
  readonly #waiters = new Set<() => void>();

  constructor(index: number) {
    this.#latest = { any: index, jobs: index, allocations: index, evaluations: index, deployments: index };
  }

  get(topic?: Topic): number {
    return this.#latest[topic ?? "any"];
  }

  advance(index: number, topics: Iterable<Topic>): void {
    this.#latest.any = index;
    for (const topic of topics) this.#latest[topic] = index;
    for (const check of this.#waiters) check();
  }

  changed(index: number, signal: AbortSignal, topic?: Topic): Promise<void> {
    return new Promise((resolve) => {
      const check = (): void => {
        if (this.get(topic) <= index && !signal.aborted) return;
        this.#waiters.delete(check);
        signal.removeEventListener("abort", check);
        resolve();
      };
      this.#waiters.add(check);
      signal.addEventListener("abort", check);
      check();
    });
  }
}
