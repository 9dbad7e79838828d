import { randomUUID } from "node:crypto";
import { chmodSync, existsSync, lstatSync, mkdtempSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { CgroupBackend } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import { tryLock } from "@cgwarden/linux";
import { removeTree } from "../../allocdir/remove-tree.ts";
import { buildConsul } from "../../config/consul-settings.ts";
import { unmountSecrets } from "../../keeper/host/secrets.ts";
import { messageOf } from "../../model/errors.ts";

// `kill -9` gives `run` no chance to clean up, so it marks what it makes, and the next start clears what has no owner.

const FOLDER_PREFIX = "cgwarden-run-";
/** In the middle of each allocation id. An agent's or Nomad's tasks outlive their owner on purpose, and lack it. */
const MARK = "-f09e-8f09-";

/** A file in the folder of a run that registers services. */
export const CONSUL_MARK = "uses-consul";

export function newForegroundId(): string {
  const id = randomUUID();
  return `${id.slice(0, 8)}${MARK}${id.slice(19)}`;
}

export interface RunFolder {
  readonly path: string;
  remove(): Promise<void>;
}

/** A temporary folder, locked for as long as this process lives. */
export function makeRunFolder(): RunFolder {
  const draft = mkdtempSync(join(tmpdir(), `.${FOLDER_PREFIX}`));
  const unlock = tryLock(draft, "exclusive");
  // Tasks of other users must reach their own folders in it.
  chmodSync(draft, 0o711);
  // Named only once locked, or another start would take it for a leftover.
  const path = join(tmpdir(), basename(draft).slice(1));
  renameSync(draft, path);
  return {
    path,
    remove: () =>
      clearFeatures(path)
        .then(() => removeFolder(path))
        .finally(unlock),
  };
}

/** Ends the tasks of runs that were killed, and removes their cgroups and folders. Returns a sentence for each. */
export async function clearLeftovers(cgroups: CgroupBackend | undefined): Promise<string[]> {
  const cleared: string[] = [];
  for (const name of (await cgroups?.listAbandoned()) ?? []) {
    if (!name.startsWith(MARK, 8)) continue;
    // Another start may be clearing it at this moment, and then holds it.
    const group = await cgroups?.open(name).catch(ignoring("EBUSY"));
    await group?.destroy();
    if (group) cleared.push(`a killed run left the task ${name} running; stopped it`);
  }
  for (const name of (await cgroups?.removeStale()) ?? []) cleared.push(`removed the stale cgroup ${name}`);
  for (const name of readdirSync(tmpdir()).filter((entry) => entry.startsWith(FOLDER_PREFIX))) {
    const path = join(tmpdir(), name);
    const report = await clearFolder(path).catch((error: unknown) =>
      errnoOf(error) === "ENOENT" ? undefined : `cannot clear ${path}, which an earlier run left: ${messageOf(error)}`,
    );
    if (report) cleared.push(report);
  }
  return cleared;
}

async function clearFolder(path: string): Promise<string | undefined> {
  const stats = lstatSync(path);
  const unlock = stats.isDirectory() && stats.uid === process.getuid?.() ? tryLock(path, "exclusive") : undefined;
  if (!unlock) return undefined;
  try {
    const killed = killByEnvironment(readdirSync(path));
    const others = await clearFeatures(path);
    const services = existsSync(join(path, CONSUL_MARK)) ? await clearServices(readdirSync(path)) : "";
    await removeFolder(path);
    return `a killed run left ${path}${killed > 0 ? ` and ${killed} processes` : ""}${others}${services}; cleared`;
  } finally {
    unlock();
  }
}

/** Returns a clause for the report. */
async function clearFeatures(path: string): Promise<string> {
  const stateDir = join(path, "client");
  if (!existsSync(stateDir)) return "";
  const { removeRecorded } = await import("../../drivers/docker/runs/leftovers.ts");
  const containers = ` and ${await removeRecorded(stateDir)} containers`;
  if (!existsSync(join(stateDir, "network"))) return containers;
  const { removeRecordedNetworks } = await import("../../hooks/network/leftovers.ts");
  return `${containers} and ${await removeRecordedNetworks(stateDir)} networks`;
}

async function clearServices(allocationIds: readonly string[]): Promise<string> {
  const { removeServicesOf } = await import("../../external/consul/leftovers.ts");
  return ` and ${await removeServicesOf(buildConsul({}, process.env), allocationIds)} services in Consul`;
}

/** With no cgroup, all that shows whose a process is, is the allocation id that it inherited. */
function killByEnvironment(allocationIds: readonly string[]): number {
  const entries = allocationIds.map((id) => `NOMAD_ALLOC_ID=${id}`);
  let killed = 0;
  for (const pid of readdirSync("/proc").map(Number)) {
    if (!(pid > 1) || pid === process.pid) continue;
    try {
      const environment = readFileSync(`/proc/${pid}/environ`, "latin1").split("\0");
      if (entries.some((entry) => environment.includes(entry)) && process.kill(pid, "SIGKILL")) killed++;
    } catch (error) {
      ignoring("ENOENT", "ESRCH", "EACCES", "EPERM")(error);
    }
  }
  return killed;
}

async function removeFolder(path: string): Promise<void> {
  for (const task of process.getuid?.() === 0 ? subfolders(path).flatMap(subfolders) : [])
    if (subfolders(task).includes(join(task, "secrets"))) unmountSecrets(join(task, "secrets"));
  await removeTree(path);
}

function subfolders(path: string): string[] {
  const entries = readdirSync(path, { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(path, name));
}

function ignoring(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!codes.includes(errnoOf(error) ?? "")) throw error;
    return undefined;
  };
}
