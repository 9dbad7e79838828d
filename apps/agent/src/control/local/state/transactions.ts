import type { Store } from "../../../ports/store.ts";
import { changesOf } from "./persistence.ts";
import type { Edit, Tables } from "./tables.ts";

interface Request {
  /** Edits the tables, and returns what settles the caller's promise. */
  readonly work: () => () => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Work edits the tables directly, in one synchronous run. Its edits are then taken back, stored, and made again, so
 * readers see only what is durable. Requests that arrive during a write share the next one.
 */
export class Transactions {
  readonly #tables: Tables;
  readonly #store: Store;
  readonly #onCommit: (edits: readonly Edit[]) => void;
  readonly #queue: Request[] = [];
  #writing: Promise<void> | undefined;

  constructor(tables: Tables, store: Store, onCommit: (edits: readonly Edit[]) => void) {
    this.#tables = tables;
    this.#store = store;
    this.#onCommit = onCommit;
  }

  run<Result>(work: () => Result): Promise<Result> {
    return new Promise((resolve, reject) => {
      const request = (): (() => void) => {
        const result = work();
        return () => resolve(result);
      };
      this.#queue.push({ work: request, reject });
      this.#writing ??= Promise.resolve().then(() => this.#drain());
    });
  }

  /** Runs `work` and keeps none of its edits. */
  preview<Result>(work: () => Result): Result {
    const index = this.#tables.index++;
    try {
      return work();
    } finally {
      this.#tables.rollBack(0);
      this.#tables.index = index;
    }
  }

  async idle(): Promise<void> {
    await this.#writing;
  }

  async #drain(): Promise<void> {
    while (this.#queue.length > 0) {
      const batch = this.#queue.splice(0);
      try {
        await this.#commit(batch);
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.#writing = undefined;
  }

  async #commit(batch: readonly Request[]): Promise<void> {
    const tables = this.#tables;
    const durableIndex = tables.index;
    const replies = batch.map((request) => this.#attempt(request));
    const { index } = tables;
    const edits = tables.rollBack(0);
    tables.index = durableIndex;
    if (edits.length > 0) {
      await this.#store.write(changesOf(edits, index));
      for (const edit of edits) tables.replay(edit);
      tables.index = index;
      this.#onCommit(edits);
    }
    for (const reply of replies) reply();
  }

  #attempt({ work, reject }: Request): () => void {
    const tables = this.#tables;
    const mark = tables.edits.length;
    tables.index++;
    try {
      return work();
    } catch (error) {
      tables.rollBack(mark);
      return () => reject(error);
    } finally {
      if (tables.edits.length === mark) tables.index--;
    }
  }
}
