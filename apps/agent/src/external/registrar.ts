import { isDeepStrictEqual } from "node:util";
import { type Clock, sleep } from "@cgwarden/core";
import { messageOf } from "../model/errors.ts";
import type { Store } from "../ports/store.ts";
import type { SetServices } from "../ports/workloads.ts";
import { Latch } from "../util/latch.ts";
import { createQueue, waitUpTo } from "../util/waiting.ts";

export interface EntryKey {
  readonly ID: string;
  readonly Namespace?: string | undefined;
}

/** A catalogue that someone else keeps. Both calls may be repeated. */
export interface RemoteCatalog<Entry> {
  /** With `isInherited`, an earlier agent may have put the same there. */
  put(entry: Entry, isInherited: boolean): Promise<void>;
  remove(key: EntryKey): Promise<void>;
}

interface Parts<Entry> {
  readonly catalog: RemoteCatalog<Entry>;
  readonly store: Store;
  readonly table: "consul" | "services";
  readonly clock: Clock;
  warn(message: string): void;
}

/** All that an owner may have in the catalogue. It is stored before any of it is sent. */
interface Stored {
  readonly owner: string;
  readonly keys: readonly EntryKey[];
}

interface Owner<Entry> {
  readonly name: string;
  wanted: readonly Entry[];
  keys: readonly EntryKey[];
  isStored: boolean;
  isInherited: boolean;
  /** By `keyOf`, what the catalogue is known to have. */
  readonly sent: Map<string, Entry>;
  onProblem?: (message: string) => void;
  /** Aborted by each change, which ends a pause. */
  round: AbortController;
  agreed?: Latch | undefined;
  isWorking: boolean;
}

const OWNERS_AT_ONCE = 8;
const RETRY_MS = { first: 250, longest: 10_000 } as const;
const LAST_CHANCE_MS = 2000;

/** Makes a catalogue follow what each owner wants there. It removes only what it has recorded as its own. */
export class Registrar<Entry extends EntryKey> {
  readonly #parts: Parts<Entry>;
  readonly #owners = new Map<string, Owner<Entry>>();
  readonly #queue = createQueue(OWNERS_AT_ONCE);
  readonly #attempts = new Set<Promise<unknown>>();
  #state: "restoring" | "started" | "closed" = "restoring";
  #lastWarning: string | undefined;

  constructor(parts: Parts<Entry>) {
    this.#parts = parts;
    for (const { owner, keys } of parts.store.values(parts.table) as Stored[])
      Object.assign(this.#ownerNamed(owner), { keys, isInherited: true });
  }

  readonly set: SetServices<Entry> = (name, entries, onProblem) => {
    if (entries.length === 0 && !this.#owners.has(name)) return Promise.resolve();
    const owner = Object.assign(this.#ownerNamed(name), { wanted: entries, onProblem });
    owner.agreed ??= new Latch();
    const { promise } = owner.agreed;
    this.#wake(owner);
    return promise;
  };

  get isEmpty(): boolean {
    return this.#owners.size === 0;
  }

  /** After the restore, when all that still runs has been set again. */
  start(): void {
    this.#state = "started";
    for (const owner of this.#owners.values()) this.#wake(owner);
  }

  /** What the catalogue is known to have. */
  sent(): Entry[] {
    return [...this.#owners.values()].flatMap(({ sent }) => [...sent.values()]);
  }

  /** Sends again what `isLost` picks. */
  repair(isLost: (entry: Entry) => boolean): void {
    for (const owner of this.#owners.values()) {
      const lost = [...owner.sent].filter(([, entry]) => isLost(entry));
      for (const [key] of lost) owner.sent.delete(key);
      if (lost.length > 0) this.#wake(owner);
    }
  }

  /** Cuts short every pause, for a catalogue that is back. */
  retryNow(): void {
    for (const owner of this.#owners.values()) if (owner.isWorking) this.#wake(owner);
  }

  /** Gives what is under way a moment to end. The next agent does the rest. */
  async close(): Promise<void> {
    const { clock } = this.#parts;
    const untilMs = clock.now() + LAST_CHANCE_MS;
    while (this.#attempts.size > 0 && clock.now() < untilMs)
      await waitUpTo(clock, untilMs - clock.now(), Promise.all(this.#attempts));
    this.#state = "closed";
    for (const { round } of this.#owners.values()) round.abort();
  }

  #ownerNamed(name: string): Owner<Entry> {
    const owner = this.#owners.get(name) ?? {
      ...{ name, wanted: [], keys: [], sent: new Map(), round: new AbortController() },
      ...{ isStored: true, isInherited: false, isWorking: false },
    };
    this.#owners.set(name, owner);
    return owner;
  }

  #wake(owner: Owner<Entry>): void {
    owner.round.abort();
    if (this.#state === "started" && !owner.isWorking) void this.#work(owner);
  }

  async #work(owner: Owner<Entry>): Promise<void> {
    owner.isWorking = true;
    for (let pauseMs: number = RETRY_MS.first; this.#state === "started"; ) {
      owner.round = new AbortController();
      const { signal } = owner.round;
      const attempt = this.#queue(() => this.#attempt(owner));
      this.#attempts.add(attempt);
      const problem = await attempt;
      this.#attempts.delete(attempt);
      if (problem === undefined && !signal.aborted) break;
      if (problem === undefined || this.#state !== "started") continue;
      this.#complain(owner, problem);
      await sleep(this.#parts.clock, pauseMs, signal);
      pauseMs = Math.min(2 * pauseMs, RETRY_MS.longest);
    }
    owner.isWorking = false;
    if (this.#state !== "started") return;
    this.#lastWarning = undefined;
    owner.agreed?.open();
    owner.agreed = undefined;
    if (owner.keys.length === 0) this.#owners.delete(owner.name);
  }

  /** Gives the first failure. One entry's failure does not keep the others back. */
  async #attempt(owner: Owner<Entry>): Promise<string | undefined> {
    const { catalog } = this.#parts;
    const wanted = new Map(owner.wanted.map((entry) => [keyOf(entry), entry]));
    const known = new Map(owner.keys.map((key) => [keyOf(key), key]));
    const problems: string[] = [];
    const step = async (call: () => Promise<void>): Promise<void> => {
      if (this.#state === "started") await call().catch((error: unknown) => problems.push(messageOf(error)));
    };
    for (const [key, { ID, Namespace }] of wanted) known.set(key, { ID, Namespace });
    await this.#record(owner, [...known.values()]);
    for (const [key, entry] of wanted) {
      if (isDeepStrictEqual(owner.sent.get(key), entry)) continue;
      await step(async () => {
        owner.sent.delete(key);
        await catalog.put(entry, owner.isInherited);
        owner.sent.set(key, entry);
      });
    }
    for (const [key, entry] of known) {
      if (wanted.has(key)) continue;
      await step(async () => {
        owner.sent.delete(key);
        await catalog.remove(entry);
        known.delete(key);
      });
    }
    if (problems.length === 0) owner.isInherited = false;
    await this.#record(owner, [...known.values()]);
    return problems[0];
  }

  /** A full disk must not keep a service out of the catalogue, or in it. */
  async #record(owner: Owner<Entry>, keys: readonly EntryKey[]): Promise<void> {
    const { store, table, warn } = this.#parts;
    if (this.#state !== "started" || (owner.isStored && keys.length === owner.keys.length)) return;
    owner.keys = keys;
    const value: Stored | undefined = keys.length > 0 ? { owner: owner.name, keys } : undefined;
    try {
      await store.write([{ table, key: owner.name, value }]);
      owner.isStored = true;
    } catch (error) {
      owner.isStored = false;
      warn(`cannot record the services of ${owner.name}, so a crash may leave them registered: ${messageOf(error)}`);
    }
  }

  #complain(owner: Owner<Entry>, problem: string): void {
    owner.onProblem?.(problem);
    // With nothing wanted, no task may be left to show it.
    if (owner.wanted.length > 0 || this.#lastWarning !== undefined) return;
    this.#lastWarning = problem;
    this.#parts.warn(`${problem}; trying again`);
  }
}

function keyOf({ ID, Namespace = "" }: EntryKey): string {
  return `${Namespace}/${ID}`;
}
