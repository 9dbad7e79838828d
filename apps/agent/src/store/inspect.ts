import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { UserError } from "../model/errors.ts";
import { FORMAT_KEY, isIntact, STORE_FORMAT } from "./record-format.ts";

/** Prints each record and the count that the tree claims. LMDB trusts its file, so a bad page can crash the reader. */
const DUMP = `
const [library, path] = process.argv.slice(1);
const db = require(library).open({ path, encoding: "string", readOnly: true });
const records = [...db.getRange()].map(({ key, value }) => [key, value]);
process.stdout.write(JSON.stringify({ records, count: db.getStats().entryCount }));
`;
const DUMP_TIMEOUT_MS = 120_000;

interface Dump {
  readonly records: readonly (readonly [string, string])[];
  readonly count: number;
}

function damagedStore(path: string, problem: string): UserError {
  return new UserError(
    `The store ${path} is damaged: ${problem}. It has not been changed.\n` +
      `Restore ${dirname(path)} from a backup, or move the file aside to start with no jobs. Tasks that still run ` +
      "are then no longer managed: `cgwarden doctor` lists them.",
  );
}

function dump(path: string): Promise<Dump> {
  const library = createRequire(import.meta.url).resolve("lmdb");
  const options = { maxBuffer: Infinity, timeout: DUMP_TIMEOUT_MS };
  return new Promise((resolve, reject) => {
    execFile(process.execPath, ["-e", DUMP, library, path], options, (error, stdout, stderr) => {
      if (!error) return resolve(JSON.parse(stdout));
      if (typeof error.code === "string" || error.killed || error.signal === "SIGKILL") {
        return reject(new UserError(`Could not check the store ${path}: ${error.signal ?? error.code}`));
      }
      const detail = /^\w*Error: (.*)$/m.exec(stderr)?.[1] ?? error.signal ?? `exit status ${error.code}`;
      reject(damagedStore(path, `it cannot be read (${detail})`));
    });
  });
}

/** Reads the whole of an existing store without writing to it, and throws unless this version can use it. */
export async function inspectStore(path: string): Promise<void> {
  if (statSync(path).size === 0) throw damagedStore(path, "it is empty");
  const { records, count } = await dump(path);
  const format = Number(records.find(([key]) => key === FORMAT_KEY)?.[1]);
  if (format > STORE_FORMAT) {
    throw new UserError(
      `The store ${path} has format ${format}, from a newer cgwarden; this one reads up to format ${STORE_FORMAT}. ` +
        "It has not been changed.\nRun the newer version again, or give this one another data folder.",
    );
  }
  if (!(format >= 1)) throw damagedStore(path, "it has no format version");
  if (records.length !== count) throw damagedStore(path, `it holds ${records.length} of its ${count} records`);
  const broken = records.find(([key, text]) => key !== FORMAT_KEY && !isIntact(String(key), String(text)));
  if (broken) throw damagedStore(path, `the record ${JSON.stringify(broken[0])} fails its checksum`);
}
