/** What one reader of a stream has yet to be sent. Adding to it never waits. */
export class Outbox<T> {
  #items: T[] = [];
  #wake: (() => void) | undefined;

  get size(): number {
    return this.#items.length;
  }

  add(item: T): void {
    this.#items.push(item);
    this.#wake?.();
  }

  clear(): T[] {
    const items = this.#items;
    this.#items = [];
    return items;
  }

  /** Empty if nothing came within `quietMs`, or the reader has gone. */
  async take(quietMs: number, signal: AbortSignal): Promise<T[]> {
    if (this.size === 0 && !signal.aborted) {
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          clearTimeout(timer);
          signal.removeEventListener("abort", wake);
          this.#wake = undefined;
          resolve();
        };
        const timer = setTimeout(wake, quietMs);
        signal.addEventListener("abort", wake);
        this.#wake = wake;
      });
    }
    return this.clear();
  }
}
