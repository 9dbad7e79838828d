import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Job } from "@cgwarden/jobspec";
import { createFolders } from "../../allocdir/disk-folders.ts";
import { defaultAgentConfig, type ExecConfig } from "../../config/agent-config.ts";
import { buildConsul, type ConsulConfig } from "../../config/consul-settings.ts";
import type { EngineConfig } from "../../config/engine-config.ts";
import type { NetworkConfig } from "../../config/network-settings.ts";
import { type LocalScheduling, openLocal } from "../../control/local/control-plane.ts";
import { ownNetworkOf, portsOf } from "../../model/networks.ts";
import { describeMachine } from "../../node/machine.ts";
import { type NodeParts, startNode } from "../../node/start-node.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { TaskHost } from "../../ports/task-host.ts";
import type { Enforcement } from "../../runner/options.ts";
import { createMemoryStore } from "../../store/memory-store.ts";
import { consulFor } from "./consul.ts";
import type { GivenSettings } from "./given-config.ts";
import { newForegroundId } from "./leftovers.ts";
import { vaultFor } from "./vault.ts";

const ENGINE_PATIENCE_MS = 60_000;

export interface ForegroundParts {
  readonly enforcement: Enforcement;
  readonly host: TaskHost;
  readonly directory: string;
  readonly warn: (message: string) => void;
  readonly onOutput: NodeParts["onOutput"];
  readonly given?: GivenSettings | undefined;
}

/** The agent's scheduler and runner, with their state in memory, on a node made to suit `job`. */
export async function startForegroundNode(
  job: Job,
  { enforcement, host, directory, warn, onOutput, given }: ForegroundParts,
): Promise<NodeContext & LocalScheduling> {
  const config = {
    ...configFor(job, directory, given, await consulFor(job, directory, warn)),
    vault: await vaultFor(job),
  };
  const { cgroups } = enforcement;
  const parts: NodeParts = {
    ...{ config, enforcement, host, onOutput, dev: true },
    probePatienceMs: ENGINE_PATIENCE_MS,
    machine: await describeMachine({ id: randomUUID(), config, dev: true, cgroups, directory }),
    folders: createFolders(directory, host),
    store: createMemoryStore(),
    log: { debug() {}, info() {}, warn, error: warn },
  };
  return startNode(parts, (context) => openLocal(context, { oneShot: true, newId: newForegroundId }));
}

/** Whoever runs the command wrote the job, so what an agent's config would guard against is allowed. */
function configFor(
  job: Job,
  dataDir: string,
  given: GivenSettings | undefined,
  consul: ConsulConfig | undefined,
): NodeParts["config"] {
  const { client, exec, datacenter, qemu, gpus } = defaultAgentConfig;
  const tasks = job.TaskGroups.flatMap(({ Tasks }) => Tasks);
  const drivers = tasks.map(({ Driver }) => Driver);
  const authFile = join(process.env.DOCKER_CONFIG || join(homedir(), ".docker"), "config.json");
  const engine = (name: "docker" | "podman"): EngineConfig => ({
    ...defaultAgentConfig[name],
    ...{ allowVolumes: true, allowPrivileged: true, allowCaps: ["all"], allowRuntimes: ["*"] },
    enabled: drivers.includes(name),
    authFile: drivers.includes(name) && existsSync(authFile) ? authFile : undefined,
    gc: { ...defaultAgentConfig[name].gc, images: false },
  });
  const lenient: ExecConfig = {
    ...exec,
    allowCaps: ["all"],
    allowDeviceRules: [{ allow: true, type: "a", major: "*", minor: "*", access: "rwm" }],
  };
  const pattern = job.Datacenters?.[0] ?? "*";
  return {
    ...defaultAgentConfig,
    dataDir,
    region: job.Region,
    datacenter: pattern === "*" ? datacenter : pattern.replaceAll("*", "1"),
    client: {
      ...client,
      ...given,
      network: networkFor(job),
      nodePool: job.NodePool === "all" ? client.nodePool : job.NodePool,
      userDenylist: [],
      fingerprintDenylist: consul && !consul.useLocalCatalog ? [] : ["consul"],
    },
    // A template may read Consul though the job registers nothing there.
    consul: consul ?? buildConsul({}, process.env),
    docker: engine("docker"),
    podman: engine("podman"),
    rawExec: { enabled: true, noCgroups: false },
    exec: lenient,
    java: { ...lenient, enabled: drivers.includes("java"), searchPath: process.env.PATH, isVersionAwaited: true },
    qemu: { ...qemu, enabled: drivers.includes("qemu"), searchPath: process.env.PATH, imagePaths: ["/"] },
    gpus: { ...gpus, enabled: tasks.some(({ Resources }) => Resources.Devices?.length), searchPath: process.env.PATH },
  };
}

/** Every port stays on loopback, whatever its `host_network`. Only a job that needs them has the plugins looked at. */
function networkFor({ TaskGroups }: Job): NetworkConfig {
  const ports = TaskGroups.flatMap((group) => [...portsOf(group, "ReservedPorts"), ...portsOf(group, "DynamicPorts")]);
  const onLoopback = { subnets: [], device: "lo", reservedPorts: [] };
  return {
    ...defaultAgentConfig.client.network,
    ...(!TaskGroups.some(ownNetworkOf) && { cniPath: [] }),
    bindWildcard: false,
    hostNetworks: Object.fromEntries(ports.map(({ HostNetwork }) => [HostNetwork, onLoopback])),
  };
}
