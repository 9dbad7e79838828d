import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { fingerprintHost } from "@cgwarden/fingerprint";
import { createFolders } from "../allocdir/disk-folders.ts";
import type { ServedNode } from "../api/route.ts";
import { startApi } from "../api/server.ts";
import type { AgentConfig } from "../config/agent-config.ts";
import { connectKeeper } from "../keeper/client.ts";
import type { Allocation, TaskEvent } from "../model/allocation.ts";
import { openTree } from "../node/cgroup-tree.ts";
import { joinsServers, openConfigured } from "../node/control-planes.ts";
import { describeMachine } from "../node/machine.ts";
import { type NodeParts, startNode } from "../node/start-node.ts";
import type { Store } from "../ports/store.ts";
import { openStore } from "../store/open-store.ts";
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
    defer(startUpkeep(context));
    const api = await startApi(context);
    if (dev) {
      defer(() => runner.stopAll());
      defer(() => context.scheduler?.drain());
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
async function openNode(config: AgentConfig, flags: AgentFlags, log: Log, defer: Defer): Promise<ServedNode> {
  const dev = flags.dev ?? false;
  const { dataDir, stateDir, allocDir, release } = await claimDataFolder(config, dev);
  defer(release);
  const store = await openStore(stateDir, { onLull: handBackMemory, warn: (message) => log.warn(message) });
  defer(() => store.close());
  requireNoOtherModesTasks(store, dataDir, joinsServers(config));
  const host = fingerprintHost();
  const enforcement = await openTree(config, flags, host, log);
  const { cgroups } = enforcement;
  defer(() => cgroups?.close());
  const machine = await describeMachine({ id: await nodeId(store), config, dev, cgroups, host, directory: allocDir });
  const keeper = await connectKeeper({
    directory: join(stateDir, "keeper"),
    external: flags.externalKeeper,
    onProblem: (message) => log.warn(message),
  });
  defer(() => keeper.close());
  const parts: NodeParts = {
    ...{ machine, dev, enforcement, store, log },
    config: { ...config, dataDir },
    host: keeper,
    folders: createFolders(allocDir, keeper),
    onEvent: (...event) => logEvent(log, ...event),
  };
  const node = await startNode(parts, openConfigured);
  defer(() => node.close());
  return { ...node, stateDir };
}

async function nodeId(store: Store): Promise<string> {
  const stored = store.get("meta", "node-id");
  if (typeof stored === "string") return stored;
  const value = randomUUID();
  await store.write([{ table: "meta", key: "node-id", value }]);
  return value;
}

const ROUTINE_EVENTS = new Set(["Received", "Task Setup", "Killing"]);

function logEvent(log: Log, { ID, JobID }: Allocation, task: string, event: TaskEvent): void {
  const level = event.FailsTask ? "warn" : ROUTINE_EVENTS.has(event.Type) ? "debug" : "info";
  log[level]("task event", { job: JobID, alloc_id: ID, task, type: event.Type, msg: event.DisplayMessage });
}
