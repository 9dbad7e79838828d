/** The index of each topic's last change, and the blocking queries that wait for the next. */
export class Indexes<Topic extends string> {
  readonly #first: number;
  readonly #latest = new Map<Topic | undefined, number>();
  readonly #waiters = new Set<() => void>();

  constructor(index: number) {
    this.#first = index;
  }

  get(topic?: Topic): number {
    return this.#latest.get(topic) ?? this.#first;
  }

  advance(index: number, topics: Iterable<Topic>): void {
    for (const topic of [undefined, ...topics]) this.#latest.set(topic, index);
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
