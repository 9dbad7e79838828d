import { chmodSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Release } from "@cgwarden/core";
import { tryLock } from "@cgwarden/linux";
import { removeTree } from "../allocdir/remove-tree.ts";
import type { AgentConfig } from "../config/agent-config.ts";
import { messageOf, UserError } from "../model/errors.ts";

/** Tasks of any user pass through it to their own folders, but cannot list it. */
const PASSABLE = 0o711;
const PRIVATE = 0o700;

export interface DataFolder {
  readonly dataDir: string;
  readonly stateDir: string;
  readonly allocDir: string;
  readonly temporary: boolean;
  /** Lets another agent in. A temporary folder is removed. */
  release(): Promise<void>;
}

/** Makes the agent's folders, and keeps any other agent out of them for as long as this process lives. */
export async function claimDataFolder(config: AgentConfig, dev: boolean): Promise<DataFolder> {
  const temporary = config.dataDir === undefined;
  if (temporary && !dev) {
    throw new UserError("The agent needs a data folder: give --data-dir or set data_dir. --dev uses a temporary one.");
  }
  const dataDir = prepare(config.dataDir ?? mkdtempSync(join(tmpdir(), "cgwarden-dev-")), PASSABLE);
  if (temporary) letTasksThrough(dataDir);
  const locks: Release[] = [];
  const unlockAll = (): void => {
    for (const unlock of locks) unlock();
  };
  const release = async (): Promise<void> => {
    await (temporary ? removeTree(dataDir) : Promise.resolve()).finally(unlockAll);
  };
  try {
    locks.push(lock(dataDir));
    const stateDir = prepare(config.client.stateDir ?? join(dataDir, "client"), PRIVATE);
    if (stateDir !== dataDir) locks.push(lock(stateDir));
    requirePrivate(stateDir, dataDir);
    const allocDir = prepare(config.client.allocDir ?? join(dataDir, "alloc"), PASSABLE);
    letTasksThrough(allocDir);
    const holdsOnlyOurs = readdirSync(dataDir).every((name) => [stateDir, allocDir].includes(join(dataDir, name)));
    if (holdsOnlyOurs) letTasksThrough(dataDir);
    return { dataDir, stateDir, allocDir, temporary, release };
  } catch (error) {
    await release();
    throw error;
  }
}

function prepare(path: string, mode: number): string {
  try {
    mkdirSync(path, { recursive: true, mode: PASSABLE });
    const real = realpathSync(path);
    if (mode === PRIVATE && statSync(real).uid === process.getuid?.()) chmodSync(real, PRIVATE);
    return real;
  } catch (error) {
    throw new UserError(`Cannot use ${path} for the agent's data: ${messageOf(error)}`, { cause: error });
  }
}

/** For a folder that was made under a strict umask. */
function letTasksThrough(folder: string): void {
  const { mode, uid } = statSync(folder);
  if (uid === process.getuid?.() && (mode & PASSABLE) !== PASSABLE) chmodSync(folder, mode | PASSABLE);
}

/** Whoever owns the state can have the agent run anything. */
function requirePrivate(stateDir: string, dataDir: string): void {
  if (stateDir === dataDir) throw new UserError("state_dir must differ from data_dir, which tasks have to enter.");
  const { uid } = statSync(stateDir);
  if (uid === process.getuid?.()) return;
  throw new UserError(`${stateDir} belongs to the user ${uid}. Run the agent as that user, or give it another folder.`);
}

function lock(directory: string): Release {
  const unlock = tryLock(directory, "exclusive");
  if (unlock) return unlock;
  throw new UserError(`Another agent is using ${directory}. Stop it, or give this one another --data-dir.`);
}
