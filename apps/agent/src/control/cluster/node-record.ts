import type { LocalNode } from "../../model/local-node.ts";
import { mhzPerCore } from "../../model/local-node.ts";
import type { NodeContext } from "../../ports/context.ts";
import { dataAddress } from "../../wire/data-address.ts";
import { hostVolumesOf } from "../../wire/node.ts";
import { deviceResources } from "../../wire/node-devices.ts";
import { hostNetworksOf, networkResources } from "../../wire/node-networks.ts";

/** Servers read `nomad.version` as a list of features, so it names the newest release that we were tested against. */
const PROTOCOL_VERSION = "1.11.3";

/**
 * This node as Nomad's servers know it. It claims no service discovery, Consul or Vault, so jobs that need those
 * go elsewhere. `HTTPAddr` is for migrating data. Logs, files and exec come through the servers, with a token to check.
 */
export function nodeRecord(
  { node, config }: Pick<NodeContext, "node" | "config">,
  secretId: string,
  now: Date,
  Status = "initializing",
): object {
  const { ID, Name, Datacenter, NodePool, NodeClass, Meta, resources } = node;
  const { reserved, address } = resources;
  const drivers = Object.entries(node.drivers);
  return {
    ...{ ID, Name, Datacenter, NodePool, NodeClass, Meta },
    SecretID: secretId,
    Status,
    HTTPAddr: dataAddress(config.http, address),
    TLSEnabled: config.tls.http,
    CgroupParent: node.cgroupParent ?? "",
    Attributes: { ...node.Attributes, "nomad.version": PROTOCOL_VERSION },
    Drivers: Object.fromEntries(
      drivers.map(([name, { healthy, detected = healthy, description }]) => [
        name,
        { Detected: detected, Healthy: healthy, HealthDescription: description, UpdateTime: now },
      ]),
    ),
    HostNetworks: hostNetworksOf(node),
    HostVolumes: hostVolumesOf(node),
    NodeResources: {
      ...processors(node),
      Memory: { MemoryMB: resources.memoryMB },
      Disk: { DiskMB: resources.diskMB },
      MinDynamicPort: resources.minDynamicPort,
      MaxDynamicPort: resources.maxDynamicPort,
      ...networkResources(node),
      ...deviceResources(node),
    },
    ReservedResources: {
      Cpu: { CpuShares: reserved.cpuMHz, ReservedCpuCores: reserved.cores },
      Memory: { MemoryMB: reserved.memoryMB },
      Disk: { DiskMB: reserved.diskMB },
      Networks: { ReservedHostPorts: reserved.ports.join(",") },
    },
  };
}

function processors(node: LocalNode): object {
  const { cpuMHz, totalCores, reservableCores, reserved } = node.resources;
  const ids = [...new Set([...reservableCores, ...reserved.cores])].sort((one, other) => one - other);
  // Servers take a topology with no core for a node older than 1.7.
  const Cores = (ids.length > 0 ? ids : [0]).map((ID) => ({
    ID,
    NodeID: 0,
    SocketID: 0,
    Grade: true,
    Disable: !reservableCores.includes(ID),
    BaseSpeed: Math.floor(mhzPerCore(node.resources)),
  }));
  return {
    Cpu: { CpuShares: cpuMHz, TotalCpuCores: totalCores, ReservableCpuCores: reservableCores },
    Processors: { Topology: { Nodes: Buffer.of(0), Distances: [Buffer.of(10)], Cores, OverrideTotalCompute: cpuMHz } },
  };
}
