import { randomUUID } from "node:crypto";
import { systemClock } from "@cgwarden/core";
import type { Job } from "@cgwarden/jobspec";
import { createFolders } from "../../allocdir/disk-folders.ts";
import { type AgentConfig, defaultAgentConfig } from "../../config/agent-config.ts";
import { startScheduler } from "../../control/local/index.ts";
import { messageOf } from "../../model/errors.ts";
import { mhzPerCore } from "../../model/local-node.ts";
import { buildNode } from "../../node/node.ts";
import type { NodeRunner } from "../../ports/node-runner.ts";
import type { Scheduler } from "../../ports/scheduler.ts";
import type { TaskHost } from "../../ports/task-host.ts";
import { createNodeRunner } from "../../runner/node-runner.ts";
import type { Enforcement } from "../../runner/options.ts";
import { createMemoryStore } from "../../store/memory-store.ts";
import { runnerStore } from "../../store/runner-store.ts";
import { newForegroundId } from "./leftovers.ts";

export interface ForegroundParts {
  readonly enforcement: Enforcement;
  readonly host: TaskHost;
  readonly directory: string;
  readonly warn: (message: string) => void;
}

/** The agent's scheduler and runner, with their state in memory, on a node made to suit `job`. */
export async function startForegroundNode(
  job: Job,
  { enforcement, host, directory, warn }: ForegroundParts,
): Promise<{ scheduler: Scheduler; runner: NodeRunner }> {
  const config = configFor(job, directory);
  const { cgroups } = enforcement;
  const node = await buildNode({ id: randomUUID(), config, dev: true, cgroups, directory });
  const store = createMemoryStore();
  const runner = createNodeRunner({
    node,
    config,
    mhzPerCore: mhzPerCore(node.resources),
    enforcement,
    host,
    store: runnerStore(store),
    folders: createFolders(directory, host),
    clock: systemClock,
    random: Math.random,
    hostEnv: process.env,
    warn,
  });
  const onError = (error: unknown): void => warn(messageOf(error));
  const scheduler = await startScheduler({
    node,
    runner,
    store,
    cgroups,
    oneShot: true,
    newId: newForegroundId,
    onError,
  });
  return { scheduler, runner };
}

/** Whoever runs the command wrote the job, so what an agent's config would guard against is allowed. */
function configFor(job: Job, dataDir: string): AgentConfig {
  const { client, exec, datacenter } = defaultAgentConfig;
  const pattern = job.Datacenters?.[0] ?? "*";
  return {
    ...defaultAgentConfig,
    dataDir,
    region: job.Region,
    datacenter: pattern === "*" ? datacenter : pattern.replaceAll("*", "1"),
    client: { ...client, nodePool: job.NodePool === "all" ? client.nodePool : job.NodePool, userDenylist: [] },
    rawExec: { enabled: true, noCgroups: false },
    exec: {
      ...exec,
      enabled: process.getuid?.() === 0,
      allowCaps: ["all"],
      allowDeviceRules: [{ allow: true, type: "a", major: "*", minor: "*", access: "rwm" }],
    },
  };
}
