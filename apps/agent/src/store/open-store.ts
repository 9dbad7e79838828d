import { closeSync, existsSync, fstatSync, openSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, UserError } from "../model/errors.ts";
import type { Store } from "../ports/store.ts";
import { Damage } from "./damage.ts";
import { lmdbEntries } from "./lmdb-pages.ts";
import { draftOf, flushFolder, LogFile } from "./log-file.ts";
import { FORMAT_KEY, STORE_FORMAT } from "./log-format.ts";
import { type LogContents, readLog, readSeal } from "./log-reader.ts";
import { LogStore, type StoreListeners } from "./log-store.ts";

export const STORE_FILE = "cgwarden.mdb";

/** Opens, converts or makes the store in `directory`, which the caller has locked. One that it refuses is not changed. */
export async function openStore(directory: string, listeners: StoreListeners): Promise<Store> {
  const path = join(directory, STORE_FILE);
  try {
    if (!existsSync(path)) await replace(path, []);
    const { places, end, hasTornWrite } = await readConverted(path);
    if (hasTornWrite) listeners.warn(`${path} ends in a write that a crash cut short; it had not been acknowledged`);
    for (const leftover of [draftOf(path), `${path}-lock`]) rmSync(leftover, { force: true });
    return new LogStore(path, await LogFile.open(path, end, hasTornWrite), places, listeners);
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (!(error instanceof Damage))
      throw new UserError(`Cannot open the store ${path}: ${messageOf(error)}`, { cause: error });
    throw new UserError(
      `The store ${path} is damaged: ${error.message}. It has not been changed.\n` +
        `Restore ${dirname(path)} from a backup, or move the file aside to start with no jobs. Tasks that still run ` +
        "are then no longer managed: `cgwarden doctor` lists them.",
    );
  }
}

async function readConverted(path: string): Promise<LogContents> {
  const file = openSync(path, "r+");
  try {
    const { size } = fstatSync(file);
    if (formatOf(path, file, size) === STORE_FORMAT) return readLog(file, size);
    const { linesOfFormat1 } = await import("./format-1.ts");
    await replace(path, linesOfFormat1(file, size));
  } finally {
    closeSync(file);
  }
  return readConverted(path);
}

function formatOf(path: string, file: number, size: number): number {
  if (size === 0) throw new Damage("it is empty");
  const format = Number([...lmdbEntries(file, size)].find(({ key }) => `${key}` === FORMAT_KEY)?.value());
  if (format > STORE_FORMAT) {
    throw new UserError(
      `The store ${path} has format ${format}, from a newer cgwarden; this one reads up to format ${STORE_FORMAT}. ` +
        "It has not been changed.\nRun the newer version again, or give this one another data folder.",
    );
  }
  if (!(format >= 1)) throw new Damage("it has no format version");
  // One flipped bit must not have a log converted as if it were an empty store of format 1.
  if (format === 1 && readSeal(file) !== undefined) throw new Damage("its format version is not that of its contents");
  return format;
}

async function replace(path: string, lines: Iterable<Buffer>): Promise<void> {
  const draft = await LogFile.draft(path, lines);
  await draft.publish(path).finally(() => draft.close());
  await flushFolder(path);
}
