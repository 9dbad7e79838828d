import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { appendFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { RootDatabase } from "lmdb";
import { messageOf, UserError } from "../model/errors.ts";
import { MIB } from "../model/units.ts";
import type { Change, Store, Table } from "../ports/store.ts";
import { BurstWatch } from "../util/memory/bursts.ts";
import { inspectStore } from "./inspect.ts";
import { dropMappedPages } from "./mapped-pages.ts";
import { decodeRecord, encodeRecord, FORMAT_KEY, STORE_FORMAT } from "./record-format.ts";

export const STORE_FILE = "cgwarden.mdb";

/** Claimed ahead, so that a job that has filled the disk can still be stopped. */
const HEADROOM_BYTES = MIB;
/** About what a hundred short tasks write. */
const BURST_ROWS = 500;

type Database = RootDatabase<string, string>;

interface Write {
  readonly rows: readonly (readonly [key: string, text: string | undefined])[];
  readonly resolve: () => void;
  readonly reject: (error: Error) => void;
}

function openDatabase(path: string): Database {
  const { open } = createRequire(import.meta.url)("lmdb") as typeof import("lmdb");
  // Overlapping sync would acknowledge a write before it is flushed, and event-turn batching leaves a failed commit's
  // promise unhandled.
  const options = { path, noSubdir: true, overlappingSync: false, eventTurnBatching: false, permissionsMode: 0o600 };
  return open({ ...options, encoding: "string" });
}

/** Made under another name, so a crash cannot leave half a store. */
async function createStore(directory: string, path: string): Promise<void> {
  const draft = join(directory, "draft.mdb");
  rmSync(draft, { force: true });
  // The library crashes where it cannot make its files, so find out first that there is room for them.
  await appendFile(draft, Buffer.alloc(HEADROOM_BYTES)).finally(() => rmSync(draft, { force: true }));
  const database = openDatabase(draft);
  database.putSync(FORMAT_KEY, `${STORE_FORMAT}`);
  await database.close();
  renameSync(`${draft}-lock`, `${path}-lock`);
  renameSync(draft, path);
  const folder = openSync(directory, "r");
  fsyncSync(folder);
  closeSync(folder);
}

/** Opens or makes the store in `directory`, which the caller has locked. `onLull` is called after a burst of writes. */
export async function openLmdbStore(directory: string, onLull: () => void = () => {}): Promise<Store> {
  const path = join(directory, STORE_FILE);
  try {
    if (existsSync(path)) {
      accessSync(path, constants.R_OK | constants.W_OK);
      await inspectStore(path);
    } else await createStore(directory, path);
    return new LmdbStore(path, openDatabase(path), onLull);
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`Cannot open the store ${path}: ${messageOf(error)}`, { cause: error });
  }
}

class LmdbStore implements Store {
  readonly #path: string;
  readonly #database: Database;
  readonly #queue: Write[] = [];
  readonly #bursts: BurstWatch;
  #writing: Promise<void> | undefined;
  /** Never more than there is: it ignores the pages that LMDB reuses. */
  #headroomBytes = 0;
  #closed = false;

  constructor(path: string, database: Database, onLull: () => void) {
    this.#path = path;
    this.#database = database;
    const realPath = realpathSync(path);
    this.#bursts = new BurstWatch(BURST_ROWS, () => {
      // A commit runs on another thread, and remaps the file when it grows.
      if (!this.#writing) dropMappedPages(realPath);
      onLull();
    });
  }

  get(table: Table, key: string): unknown {
    const text = this.#database.get(`${table}/${key}`);
    return text === undefined ? undefined : decodeRecord(text);
  }

  values(table: Table): unknown[] {
    // "0" is the character after "/".
    return [...this.#database.getRange({ start: `${table}/`, end: `${table}0` })].map(({ value }) =>
      decodeRecord(value),
    );
  }

  write(changes: readonly Change[]): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw new Error(`The store ${this.#path} is closed`);
      const rows = changes.map(({ table, key, value }) => {
        const name = `${table}/${key}`;
        return [name, value === undefined ? undefined : encodeRecord(name, value)] as const;
      });
      this.#bursts.count(rows.length);
      this.#queue.push({ rows, resolve, reject });
      this.#writing ??= Promise.resolve().then(() => this.#drain());
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#bursts.close();
    await this.#writing;
    await this.#database.close();
  }

  /** One commit at a time, with all that has gathered meanwhile. */
  async #drain(): Promise<void> {
    while (this.#queue.length > 0) {
      const writes = this.#queue.splice(0);
      const failure = await this.#commit(writes.flatMap(({ rows }) => rows));
      for (const { resolve, reject } of writes) {
        if (failure) reject(failure);
        else resolve();
      }
    }
    this.#writing = undefined;
  }

  async #commit(rows: Write["rows"]): Promise<Error | undefined> {
    const database = this.#database;
    const bytes = rows.reduce((sum, [, text]) => sum + 8192 + 2 * (text?.length ?? 0), 0);
    this.#headroomBytes -= bytes;
    // Where no more can be claimed, the write may still fit in what was, or in pages that have been freed.
    const shortage =
      this.#headroomBytes < HEADROOM_BYTES / 2 ? await this.#claimHeadroom(bytes).catch(messageOf) : undefined;
    try {
      await database.batch(() => {
        for (const [key, text] of rows) void (text === undefined ? database.remove(key) : database.put(key, text));
      });
      return undefined;
    } catch (error) {
      const cause = await (error as { commitError?: Promise<never> }).commitError?.catch(messageOf);
      const problem = shortage ?? cause ?? messageOf(error);
      return new UserError(
        `Cannot write to the store ${this.#path} (${problem}). If its disk is full, free some space.`,
      );
    }
  }

  /** LMDB ignores what lies past its last page, and grows into it. */
  async #claimHeadroom(bytes: number): Promise<undefined> {
    const { lastPageNumber, pageSize } = this.#database.getStats() as { lastPageNumber: number; pageSize: number };
    let spare = statSync(this.#path).size - (lastPageNumber + 1) * pageSize - bytes;
    if (spare < HEADROOM_BYTES) {
      const more = Math.ceil((2 * HEADROOM_BYTES - spare) / pageSize) * pageSize;
      await appendFile(this.#path, Buffer.alloc(more));
      spare += more;
    }
    this.#headroomBytes = spare;
    return undefined;
  }
}
