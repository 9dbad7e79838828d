import { randomUUID } from "node:crypto";
import type { Job } from "@cgwarden/jobspec";
import { createFolders } from "../../allocdir/disk-folders.ts";
import { defaultAgentConfig } from "../../config/agent-config.ts";
import { type LocalScheduling, openLocal } from "../../control/local/control-plane.ts";
import { describeMachine } from "../../node/machine.ts";
import { type NodeParts, startNode } from "../../node/start-node.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { TaskHost } from "../../ports/task-host.ts";
import type { Enforcement } from "../../runner/options.ts";
import { createMemoryStore } from "../../store/memory-store.ts";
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
): Promise<NodeContext & LocalScheduling> {
  const config = configFor(job, directory);
  const { cgroups } = enforcement;
  const parts: NodeParts = {
    ...{ config, enforcement, host, dev: true },
    machine: await describeMachine({ id: randomUUID(), config, dev: true, cgroups, directory }),
    folders: createFolders(directory, host),
    store: createMemoryStore(),
    log: { debug() {}, info() {}, warn, error: warn },
  };
  return startNode(parts, (context) => openLocal(context, { oneShot: true, newId: newForegroundId }));
}

/** Whoever runs the command wrote the job, so what an agent's config would guard against is allowed. */
function configFor(job: Job, dataDir: string): NodeParts["config"] {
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
      allowCaps: ["all"],
      allowDeviceRules: [{ allow: true, type: "a", major: "*", minor: "*", access: "rwm" }],
    },
  };
}
