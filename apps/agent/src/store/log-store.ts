import { Serial } from "@cgwarden/core/util";
import { messageOf } from "../model/errors.ts";
import { MIB } from "../model/units.ts";
import type { Change, Store, Table } from "../ports/store.ts";
import { BurstWatch } from "../util/memory/bursts.ts";
import { flushFolder, HEADROOM_BYTES, LogFile } from "./log-file.ts";
import { decodeValue, encodeLine, LOG_AT } from "./log-format.ts";
import type { Place, Places } from "./places.ts";

/** About what a hundred short tasks write. */
const BURST_ROWS = 500;
/** The log is rewritten once its dead lines outweigh both this and its live ones. */
const LEAST_WASTE_BYTES = 8 * MIB;

export interface StoreListeners {
  /** Called after a burst of writes. */
  onLull(): void;
  warn(message: string): void;
}

interface Write {
  readonly rows: readonly { readonly name: string; readonly line: Buffer; readonly isRemoval: boolean }[];
  /** Tasks' events come unasked and without end, so on a full disk they leave some of the headroom to the operator. */
  readonly leavesBytes: number;
  readonly resolve: () => void;
  readonly reject: (error: Error) => void;
}

/** Appends each change to one file, and keeps in memory only where each record is. */
export class LogStore implements Store {
  readonly #path: string;
  readonly #places: Places;
  readonly #listeners: StoreListeners;
  readonly #bursts: BurstWatch;
  readonly #turns = new Serial();
  readonly #queue: Write[] = [];
  #file: LogFile;
  #compacting: Promise<void> | undefined;
  /** The lines written since a rewrite began, removals included. */
  #sinceCopy: Place[] | undefined;
  /** After a failed rewrite, how far the log must reach before the next. */
  #compactFrom = 0;
  #isRenameFlushed = true;
  #closed = false;

  constructor(path: string, file: LogFile, places: Places, listeners: StoreListeners) {
    this.#path = path;
    this.#file = file;
    this.#places = places;
    this.#listeners = listeners;
    this.#bursts = new BurstWatch(BURST_ROWS, listeners.onLull);
  }

  get(table: Table, key: string): unknown {
    const place = this.#places.get(`${table}/${key}`);
    return place && this.#valueAt(place);
  }

  values(table: Table): unknown[] {
    return this.#places.startingWith(`${table}/`).map((place) => this.#valueAt(place));
  }

  write(changes: readonly Change[]): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw new Error(`The store ${this.#path} is closed`);
      const rows = changes.map(({ table, key, value }, index) => {
        const name = `${table}/${key}`;
        const line = encodeLine(name, JSON.stringify(value) ?? "", index === changes.length - 1);
        return { name, line, isRemoval: value === undefined };
      });
      const isRoutine = changes.some(({ table, value }) => table === "runner" && value !== undefined);
      this.#bursts.count(rows.length);
      if (this.#queue.push({ rows, leavesBytes: isRoutine ? HEADROOM_BYTES / 2 : 0, resolve, reject }) === 1)
        void this.#turns.run(() => this.#commit());
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#bursts.close();
    await this.#compacting;
    await this.#turns.run(() => this.#file.close());
  }

  #valueAt(place: Place): unknown {
    try {
      return decodeValue(this.#file.read(place));
    } catch (error) {
      throw new Error(`Cannot read the store ${this.#path}: ${messageOf(error)}`, { cause: error });
    }
  }

  /** All that has gathered shares one flush. */
  async #commit(): Promise<void> {
    const file = this.#file;
    const asked = this.#queue.splice(0);
    const bytesOf = ({ rows }: Write): number => rows.reduce((sum, { line }) => sum + line.length, 0);
    const fail = ({ reject }: Write, cause: unknown): void => {
      const remedy = "If its disk is full, free some space.";
      reject(new Error(`Cannot write to the store ${this.#path} (${messageOf(cause)}). ${remedy}`, { cause }));
    };
    const shortage = await file.claim(asked.reduce((sum, write) => sum + bytesOf(write), 0)).catch(messageOf);
    const writes: Write[] = [];
    let spare = file.spareBytes;
    for (const write of asked) {
      if (shortage && spare - bytesOf(write) <= write.leavesBytes) fail(write, shortage);
      else {
        writes.push(write);
        spare -= bytesOf(write);
      }
    }
    if (writes.length === 0) return;
    const rows = writes.flatMap((write) => write.rows);
    let at = file.end;
    try {
      if (!this.#isRenameFlushed) await flushFolder(this.#path);
      this.#isRenameFlushed = true;
      await file.commit(rows.map(({ line }) => line));
    } catch (error) {
      for (const write of writes) fail(write, error);
      return;
    }
    for (const { name, line, isRemoval } of rows) {
      const place = { at, length: line.length };
      this.#places.set(name, isRemoval ? undefined : place);
      this.#sinceCopy?.push(place);
      at += line.length;
    }
    for (const { resolve } of writes) resolve();
    const live = this.#places.bytes;
    if (at - LOG_AT - live > Math.max(live, LEAST_WASTE_BYTES) && at > this.#compactFrom && !this.#closed)
      this.#compacting ??= this.#compact();
  }

  async #compact(): Promise<void> {
    try {
      await this.#rewrite();
      this.#compactFrom = 0;
    } catch (error) {
      this.#compactFrom = this.#file.end + LEAST_WASTE_BYTES;
      this.#listeners.warn(`cannot compact the store ${this.#path}, so it grows: ${messageOf(error)}`);
    }
    this.#compacting = this.#sinceCopy = undefined;
  }

  /** Writes go on while the live lines are copied, and wait only while their own lines follow. */
  async #rewrite(): Promise<void> {
    const old = this.#file;
    const copied = this.#places.all();
    const later: Place[] = [];
    this.#sinceCopy = later;
    const draft = await LogFile.draft(this.#path, linesAt(old, copied));
    await this.#turns.run(async () => {
      try {
        await draft.extend(linesAt(old, later));
        await draft.publish(this.#path);
      } catch (error) {
        await draft.discard(this.#path);
        throw error;
      }
      let at = LOG_AT;
      for (const place of copied.concat(later)) {
        place.at = at;
        at += place.length;
      }
      this.#file = draft;
      this.#isRenameFlushed = false;
    });
    await old.close();
  }
}

function* linesAt(file: LogFile, places: readonly Place[]): Generator<Buffer> {
  for (const place of places) yield file.read(place);
}
