import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { systemClock } from "@cgwarden/core";
import { fingerprintHost } from "@cgwarden/fingerprint";
import { createFolders } from "../allocdir/disk-folders.ts";
import { startApi } from "../api/server.ts";
import type { AgentConfig } from "../config/agent-config.ts";
import { connectKeeper } from "../keeper/client.ts";
import { UserError } from "../model/errors.ts";
import type { LocalNode } from "../model/local-node.ts";
import { mhzPerCore } from "../model/local-node.ts";
import { openTree } from "../node/cgroup-tree.ts";
import { buildNode } from "../node/node.ts";
import { startPlacement } from "../node/placement.ts";
import type { NodeContext } from "../ports/context.ts";
import type { NodeRunner } from "../ports/node-runner.ts";
import type { Store } from "../ports/store.ts";
import { createNodeRunner } from "../runner/node-runner.ts";
import { openLmdbStore } from "../store/lmdb-store.ts";
import { runnerStore } from "../store/runner-store.ts";
import type { Log } from "../util/log.ts";
import { handBackMemory } from "../util/memory/hand-back.ts";
import { VERSION } from "../util/version.ts";
import { claimDataFolder } from "./data-folder.ts";
import { requireNoOtherModesTasks } from "./mode-change.ts";
import type { AgentFlags } from "./settings.ts";
import { startUpkeep } from "./upkeep.ts";

export interface Daemon {
  /** Leaves the tasks running, except with `--dev`. */
  close(): Promise<void>;
  /** Kills the tasks that `close` is waiting for. */
  hurry(): void;
}

type Defer = (step: () => unknown) => void;

/** Resolves once the agent can run tasks. If it cannot, all that was opened is closed again. */
export async function startAgent(config: AgentConfig, flags: AgentFlags, log: Log): Promise<Daemon> {
  const steps: (() => unknown)[] = [];
  const defer: Defer = (step) => void steps.unshift(step);
  async function close(): Promise<void> {
    for (const step of steps.splice(0)) {
      await Promise.resolve()
        .then(step)
        .catch((error: unknown) => log.error("a step of the shutdown failed", { error }));
    }
  }
  try {
    const context = await openNode(config, flags, log, defer);
    const { runner, node, dev, dataDir, cgroups } = context;
    const placement = await startPlacement(context);
    defer(() => placement.close());
    defer(startUpkeep(context));
    const api = await startApi({ ...context, ...placement });
    if (dev) {
      defer(() => runner.stopAll());
      defer(() => placement.scheduler?.drain());
    }
    defer(() => api.close());
    log.info("agent ready", {
      address: api.url,
      version: VERSION,
      node_id: node.ID,
      data_dir: dataDir,
      token_file: api.tokenFile,
      cgroups: cgroups ? `v${cgroups.version}:${cgroups.parent}` : "off",
      drivers: Object.keys(node.drivers)
        .filter((name) => node.drivers[name]?.healthy)
        .join(","),
    });
    return { close, hurry: () => dev && runner.killAll() };
  } catch (error) {
    await close();
    throw error;
  }
}

/** The folder and the store come first: an agent that either refuses has touched no cgroup and no task. */
async function openNode(given: AgentConfig, flags: AgentFlags, log: Log, defer: Defer): Promise<NodeContext> {
  const dev = flags.dev ?? false;
  const { dataDir, stateDir, allocDir, release } = claimDataFolder(given, dev);
  defer(release);
  const store = await openLmdbStore(stateDir, handBackMemory);
  defer(() => store.close());
  requireNoOtherModesTasks(store, dataDir, given.client.servers.length > 0);
  const host = fingerprintHost();
  const enforcement = await openTree(given, flags, host, log);
  const { cgroups } = enforcement;
  defer(() => cgroups?.close());
  const node = await buildNode({ id: await nodeId(store), config: given, dev, cgroups, host, directory: allocDir });
  const config = { ...withDrivers(given, node), dataDir };

  const warn = (message: string): void => log.warn(message);
  const keeper = await connectKeeper({
    directory: join(stateDir, "keeper"),
    external: flags.externalKeeper,
    onProblem: warn,
  });
  defer(() => keeper.close());
  const runner = createNodeRunner({
    ...{ node, config, enforcement, warn },
    mhzPerCore: mhzPerCore(node.resources),
    host: keeper,
    store: runnerStore(store),
    folders: createFolders(allocDir, keeper),
    clock: systemClock,
    random: Math.random,
    hostEnv: process.env,
  });
  defer(() => runner.detach());
  logEvents(runner, log);
  return { config, dev, dataDir, stateDir, node, runner, cgroups, store, clock: systemClock, log };
}

async function nodeId(store: Store): Promise<string> {
  const stored = store.get("meta", "node-id");
  if (typeof stored === "string") return stored;
  const value = randomUUID();
  await store.write([{ table: "meta", key: "node-id", value }]);
  return value;
}

function withDrivers(config: AgentConfig, { drivers }: LocalNode): AgentConfig {
  const [rawExec, exec] = [drivers.raw_exec?.healthy ?? false, drivers.exec?.healthy ?? false];
  if (!rawExec && !exec) {
    throw new UserError(
      `No driver can run tasks (exec: ${drivers.exec?.description}; raw_exec: disabled). ` +
        'Enable raw_exec with plugin "raw_exec" { config { enabled = true } }, or use --dev.',
    );
  }
  return { ...config, rawExec: { ...config.rawExec, enabled: rawExec }, exec: { ...config.exec, enabled: exec } };
}

const ROUTINE_EVENTS = new Set(["Received", "Task Setup", "Killing"]);

function logEvents(runner: NodeRunner, log: Log): void {
  runner.onEvent(({ ID, JobID }, task, { Type, DisplayMessage, FailsTask }) => {
    const level = FailsTask ? "warn" : ROUTINE_EVENTS.has(Type) ? "debug" : "info";
    log[level]("task event", { job: JobID, alloc_id: ID, task, type: Type, msg: DisplayMessage });
  });
}
