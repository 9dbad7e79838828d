import type { CgroupBackend } from "@cgwarden/core";
import type { AgentConfig } from "../config/agent-config.ts";
import type { LocalNode } from "../model/local-node.ts";
import type { NodeIdentity } from "../model/node.ts";
import type { SchedulerState } from "../ports/scheduler.ts";
import { VERSION } from "../util/version.ts";
import { deviceResources } from "./node-devices.ts";
import { hostNetworksOf, networkResources } from "./node-networks.ts";
import { mapValues } from "./stamps.ts";
import { type WireStanding, wireNodeEvents, wireStanding } from "./standing.ts";

/** The fields that our own client reads. */
export interface WireNode extends NodeIdentity, WireStanding {
  readonly Status: string;
  readonly CgroupParent: string;
  readonly Drivers: Readonly<Record<string, { readonly Healthy: boolean; readonly HealthDescription: string }>>;
  readonly NodeResources: Capacity;
  readonly ReservedResources: Capacity;
}

interface Capacity {
  readonly Cpu: { readonly CpuShares: number };
  readonly Memory: { readonly MemoryMB: number };
}

interface NodeFacts {
  readonly node: LocalNode;
  readonly config: Pick<AgentConfig, "tls">;
  readonly cgroups?: Pick<CgroupBackend, "parent" | "version"> | undefined;
  readonly state?: Pick<SchedulerState, "standing">;
  readonly startedAtMs: number;
}

export function nodeStub({ node, state, startedAtMs }: NodeFacts): object {
  return {
    ID: node.ID,
    Name: node.Name,
    Address: node.resources.address,
    Datacenter: node.Datacenter,
    NodePool: node.NodePool,
    NodeClass: node.NodeClass,
    Version: VERSION,
    Attributes: node.Attributes,
    ...wireStanding(state?.standing?.()),
    Status: "ready",
    StatusDescription: "",
    Drivers: mapValues(node.drivers, (driver) => ({
      Detected: driver.detected ?? driver.healthy,
      Healthy: driver.healthy,
      HealthDescription: driver.description,
      UpdateTime: new Date(startedAtMs),
    })),
    CreateIndex: 1,
  };
}

export function hostVolumesOf({ hostVolumes = {} }: LocalNode): object {
  return Object.fromEntries(
    Object.entries(hostVolumes).map(([Name, { path, readOnly }]) => [Name, { Name, Path: path, ReadOnly: readOnly }]),
  );
}

/** `volume` is the device that holds the data folder. */
export function wireNode(agent: NodeFacts, volume: string): object {
  const { node, startedAtMs } = agent;
  const { resources } = node;
  const { reserved } = resources;
  const Networks = [{ Mode: "host", Device: resources.device, IP: resources.address }];
  const cgroups = agent.cgroups
    ? `Tasks run under ${agent.cgroups.parent} on cgroup v${agent.cgroups.version}`
    : "Cgroups are off: no limit is enforced";
  return {
    ...nodeStub(agent),
    // Nomad's CLI would dial this for logs, files and exec. Empty, it keeps to NOMAD_ADDR, so tunnels work.
    HTTPAddr: "",
    TLSEnabled: agent.config.tls.http,
    // The CLI picks the disk whose usage it shows by this attribute.
    Attributes: { "unique.storage.volume": volume, ...node.Attributes },
    Meta: node.Meta,
    CgroupParent: node.cgroupParent ?? "",
    StatusUpdatedAt: Math.floor(startedAtMs / 1000),
    HostNetworks: hostNetworksOf(node),
    HostVolumes: hostVolumesOf(node),
    NodeResources: {
      Cpu: {
        CpuShares: resources.cpuMHz,
        TotalCpuCores: resources.totalCores,
        ReservableCpuCores: resources.reservableCores,
      },
      Memory: { MemoryMB: resources.memoryMB },
      Disk: { DiskMB: resources.diskMB },
      ...networkResources(node),
      ...deviceResources(node),
      MinDynamicPort: resources.minDynamicPort,
      MaxDynamicPort: resources.maxDynamicPort,
    },
    ReservedResources: {
      Cpu: { CpuShares: reserved.cpuMHz, ReservedCpuCores: reserved.cores },
      Memory: { MemoryMB: reserved.memoryMB },
      Disk: { DiskMB: reserved.diskMB },
      Networks: { ReservedHostPorts: reserved.ports.join(",") },
    },
    Resources: { CPU: resources.cpuMHz, MemoryMB: resources.memoryMB, DiskMB: resources.diskMB, Networks },
    Reserved: { CPU: reserved.cpuMHz, MemoryMB: reserved.memoryMB, DiskMB: reserved.diskMB },
    Events: [
      { Subsystem: "Cgroups", Message: cgroups, Timestamp: new Date(startedAtMs) },
      ...wireNodeEvents(agent.state?.standing?.()),
    ],
  };
}
