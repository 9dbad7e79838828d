import type { Demand } from "../plan/demand.ts";

interface Waiter {
  readonly key: string;
  /** No two jobs have the same, and a higher one is younger. */
  readonly current: number;
  readonly awaited: readonly Demand[];
  readonly deferred: boolean;
}

/** Jobs that differ only in age, oldest first. If the first does not fit, none does. */
interface Line<Head> {
  readonly name: string;
  readonly priority: number;
  readonly heads: Head[];
}

/** The jobs that wait for room, kept so that finding the next does not take looking at them all. */
export class Waiting<Head extends Waiter> {
  readonly #lines = new Map<string, Line<Head>>();
  readonly #lineOf = new Map<string, Line<Head>>();

  add(head: Head, priority: number): void {
    if (!head.deferred && head.awaited.length === 0) return;
    const name = JSON.stringify([head.deferred, priority, head.awaited]);
    const line = this.#lines.get(name) ?? { name, priority, heads: [] };
    line.heads.splice(placeAfter(line.heads, head.current), 0, head);
    this.#lines.set(name, line);
    this.#lineOf.set(head.key, line);
  }

  remove({ key, current }: Head): void {
    const line = this.#lineOf.get(key);
    if (!line) return;
    this.#lineOf.delete(key);
    line.heads.splice(placeAfter(line.heads, current) - 1, 1);
    if (line.heads.length === 0) this.#lines.delete(line.name);
  }

  /** Each that some job waits for. */
  demands(): Demand[] {
    return [...this.#lines.values()].flatMap(({ heads }) => heads[0]?.awaited ?? []);
  }

  /** Gives each job once, if it may fit when its turn comes: those that were promised room, then by priority and age. */
  *inTurn(mayFit: (head: Head) => boolean): Generator<Head> {
    const given = new Set<string>();
    let cursors = [...this.#lines.values()].map((line) => ({ line, after: 0 }));
    for (;;) {
      const fronts = cursors.flatMap((cursor) => {
        const head = cursor.line.heads[placeAfter(cursor.line.heads, cursor.after)];
        return head && mayFit(head) ? [{ cursor, head }] : [];
      });
      const [first] = fronts.sort(
        (a, b) =>
          Number(b.head.deferred) - Number(a.head.deferred) ||
          b.cursor.line.priority - a.cursor.line.priority ||
          a.head.current - b.head.current,
      );
      if (!first) return;
      cursors = fronts.map(({ cursor }) => cursor);
      first.cursor.after = first.head.current;
      if (given.has(first.head.key)) continue;
      given.add(first.head.key);
      yield first.head;
    }
  }
}

function placeAfter(heads: readonly Waiter[], current: number): number {
  let [low, high] = [0, heads.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((heads[middle] as Waiter).current <= current) low = middle + 1;
    else high = middle;
  }
  return low;
}
