import { statfsSync } from "node:fs";
import { type CgroupBackend, formatCpuSet, parseCpuSet } from "@cgwarden/core";
import { type Fingerprint, fingerprintHost, nodeAttributes } from "@cgwarden/fingerprint";
import type { AgentConfig, ClientConfig } from "../config/agent-config.ts";
import { UserError } from "../model/errors.ts";
import type { LocalNode, NodeResources } from "../model/local-node.ts";
import { numaNodesOf } from "../model/numa.ts";
import { MIB } from "../model/units.ts";
import { VERSION } from "../util/version.ts";
import { chooseAddress } from "./address.ts";
import { allowedAttributes } from "./fingerprints.ts";
import { findHostNetworks } from "./host-networks.ts";
import { requireHostVolumes } from "./host-volumes.ts";
import { findNetworkSupport } from "./network-modes.ts";

export interface MachineOptions {
  readonly id: string;
  readonly config: AgentConfig;
  /** Ports are given out on loopback. */
  readonly dev: boolean;
  readonly cgroups?: Pick<CgroupBackend, "parent" | "cores"> | undefined;
  readonly host?: Fingerprint;
  /** By default, whether this process is. */
  readonly isRoot?: boolean;
  /** A folder on the disk that holds the allocations. */
  readonly directory?: string;
}

/** The cores that the config leaves to tasks, or `undefined` where it says nothing about cores. */
export function configuredCores({ reservableCores, reserved }: ClientConfig, host: Fingerprint): number[] | undefined {
  if (!reservableCores && !reserved.cores) return undefined;
  const online = host.cpu.cores.map(({ id }) => id);
  const kept = parseCpuSet(reserved.cores ?? "");
  const asked = reservableCores ? parseCpuSet(reservableCores) : online;
  const cores = asked.filter((core) => online.includes(core) && !kept.includes(core));
  if (cores.length > 0) return cores;
  throw new UserError(
    `reservable_cores and reserved.cores leave no core for tasks; this host has the cores ${formatCpuSet(online)}.`,
  );
}

/** The node, but for its drivers. */
export type Machine = Omit<LocalNode, "drivers">;

export async function describeMachine(options: MachineOptions): Promise<Machine> {
  const { id, config, cgroups, host = fingerprintHost() } = options;
  const { client } = config;
  const cores = (await cgroups?.cores())?.all ?? configuredCores(client, host) ?? host.cpu.cores.map((core) => core.id);
  const resources = measure(options, host, cores);
  const overrides = {
    totalMhz: resources.cpuMHz,
    reservedMhz: resources.reserved.cpuMHz,
    reservableCores: cores.length,
  };
  const networks = await findNetworkSupport(client.network, options.isRoot ?? process.getuid?.() === 0);
  const identity = {
    ID: id,
    Name: config.name ?? host.hostname,
    Region: config.region,
    Datacenter: config.datacenter,
    NodePool: client.nodePool,
    NodeClass: client.nodeClass,
    Attributes: allowedAttributes(
      {
        ...nodeAttributes(host, overrides),
        ...networks.attributes,
        "cgwarden.version": VERSION,
        "memory.totalbytes": `${client.memoryTotalMB ? client.memoryTotalMB * MIB : host.memory.totalBytes}`,
        // Servers place a task with a `secret` block by these.
        "plugins.secrets.nomad.version": "1.0.0",
        "plugins.secrets.vault.version": "1.0.0",
        "unique.network.ip-address": resources.address,
      },
      client,
    ),
    Meta: client.meta,
  };
  return {
    ...identity,
    resources: {
      ...resources,
      hostNetworks: findHostNetworks(client.network.hostNetworks, resources, identity),
      ...(config.gpus.enabled && (await (await import("./find-gpus.ts")).findGpus(config.gpus))),
    },
    hostVolumes: requireHostVolumes(client.volumes),
    networkModes: networks.modes,
    cgroupParent: cgroups?.parent,
  };
}

function measure(
  { config, dev, directory }: MachineOptions,
  host: Fingerprint,
  cores: readonly number[],
): NodeResources {
  const { cpuTotalComputeMHz, memoryTotalMB, diskTotalMB, networkInterface, minDynamicPort, maxDynamicPort, reserved } =
    config.client;
  const cpuMHz = cpuTotalComputeMHz || host.cpu.totalMhz;
  const totalCores = host.cpu.cores.length;
  const keptCores = parseCpuSet(reserved.cores ?? "");
  const disk = directory === undefined ? undefined : statfsSync(directory);
  const memoryMB = memoryTotalMB || Math.floor(host.memory.totalBytes / MIB);
  // What is beyond the budget counts as reserved, so that no scheduler promises it.
  const { cpuMHz: budgetMHz, memoryMB: budgetMB } = config.client.taskBudget ?? {};
  return {
    cpuMHz,
    memoryMB,
    diskMB: diskTotalMB || (disk ? Math.floor((disk.blocks * disk.bsize) / MIB) : 0),
    totalCores,
    reservableCores: cores,
    numaNodes: numaNodesOf(host.cpu.cores.filter(({ id }) => cores.includes(id))),
    ...chooseAddress(networkInterface, dev),
    minDynamicPort,
    maxDynamicPort,
    reserved: {
      ...reserved,
      cpuMHz: Math.max(
        reserved.cpuMHz,
        Math.floor((keptCores.length * cpuMHz) / totalCores),
        cpuMHz - (budgetMHz || cpuMHz),
      ),
      memoryMB: Math.max(reserved.memoryMB, memoryMB - (budgetMB || memoryMB)),
      cores: keptCores,
    },
  };
}
