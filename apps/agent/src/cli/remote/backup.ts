import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { readProblem } from "../../config/read-problem.ts";
import { messageOf, UserError } from "../../model/errors.ts";
import type { RestoredJobs } from "../../ports/batch.ts";
import { CommandFailure } from "../shared/failure.ts";
import { ApiClient } from "./api-client.ts";
import { printJson, printTable, say } from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";

export async function saveBackup(file: string, options: ConnectionOptions): Promise<void> {
  if (existsSync(file)) throw new UserError(`${file} already exists. Give the backup another name.`);
  const api = new ApiClient(options);
  const response = await api.open("GET", "operator/snapshot");
  const bytes = await buffer(response).catch((error) => Promise.reject(api.unreachable(error)));
  if (response.headers.digest !== `sha-256=${createHash("sha256").update(bytes).digest("base64")}`)
    throw new CommandFailure("The backup was damaged on its way here, and has not been saved.");
  // Under its own name a backup is always whole. Jobs may hold secrets, so only its owner reads it.
  const draft = `${file}.${randomUUID().slice(0, 8)}.tmp`;
  try {
    await writeFile(draft, bytes, { mode: 0o600, flag: "wx", flush: true });
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw new CommandFailure(`Cannot write the backup ${file}: ${messageOf(error)}`);
  }
  say(`The backup is in ${file}. Variables in it can be read only with the agent's root.key, which it does not hold.`);
}

export async function restoreBackup(
  file: string,
  options: ConnectionOptions & { readonly dryRun?: boolean; readonly json?: boolean },
): Promise<void> {
  const bytes = await readFile(file).catch((cause) => {
    throw new UserError(`Cannot read the backup ${file}: ${readProblem(cause)}.`, { cause });
  });
  const api = new ApiClient(options);
  // Nomad's servers would ignore the parameter, and restore.
  if (options.dryRun && !(await api.get<{ stats: { cgwarden?: object } }>("agent/self")).stats.cgwarden)
    throw new UserError("--dry-run needs a cgwarden agent.");
  const restored = await api.write<RestoredJobs | null>("PUT", "operator/snapshot", { dry_run: options.dryRun }, bytes);
  if (options.json) return printJson(restored);
  const rows = (["Added", "Changed", "Purged", "Unchanged"] as const).flatMap((outcome) =>
    (restored?.[outcome] ?? []).map(({ JobID, Namespace }) => [JobID, Namespace, outcome.toLowerCase()]),
  );
  if (restored) printTable(["Job", "Namespace", "Outcome"], rows, "No jobs");
  say(options.dryRun ? "The backup can be restored. Nothing has been changed." : "The backup is restored.");
}
