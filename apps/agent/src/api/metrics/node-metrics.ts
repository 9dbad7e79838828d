import type { WireHostStats } from "../../access/host-stats.ts";
import { isTerminal } from "../../model/allocation.ts";
import { VERSION } from "../../util/version.ts";
import type { ApiContext } from "../route.ts";
import { type Definition, type Family, measure } from "./family.ts";

const HOST: readonly Definition<WireHostStats>[] = [
  ["uptime", "gauge", "Time since the host booted, in seconds.", (host) => host.Uptime],
  ["host.memory.total", "untyped", "The host's memory, in bytes.", ({ Memory }) => Memory.Total],
  ["host.memory.available", "gauge", "Memory that could be had, in bytes.", ({ Memory }) => Memory.Available],
  ["host.memory.used", "gauge", "Memory in use, in bytes.", ({ Memory }) => Memory.Used],
  ["host.memory.free", "gauge", "Memory that holds nothing, in bytes.", ({ Memory }) => Memory.Free],
];

const CORE: readonly Definition<WireHostStats["CPU"][number]>[] = [
  ["total_percent", "gauge", "The core's busy time, in percent.", (core) => core.TotalPercent],
  ["total_ticks", "gauge", "The core's use, in MHz.", (core) => core.TotalTicks],
  ["user", "gauge", "The core's time in user mode, in percent.", (core) => core.User],
  ["system", "gauge", "The core's time in the kernel, in percent.", (core) => core.System],
  ["idle", "gauge", "The core's idle time, in percent.", (core) => core.Idle],
];

const DISK: readonly Definition<WireHostStats["AllocDirStats"]>[] = [
  ["size", "gauge", "The size of the data folder's disk, in bytes.", (disk) => disk.Size],
  ["used", "gauge", "Space in use, in bytes.", (disk) => disk.Used],
  ["available", "gauge", "Space left, in bytes.", (disk) => disk.Available],
  ["used_percent", "gauge", "Space in use, in percent.", (disk) => disk.UsedPercent],
  ["inodes_percent", "gauge", "Inodes in use, in percent.", (disk) => disk.InodesUsedPercent],
];

export function nodeMetrics(agent: ApiContext, host: WireHostStats): Family[] {
  const { node } = agent;
  const labels = {
    datacenter: node.Datacenter,
    host: node.Name,
    node_class: node.NodeClass || "none",
    node_id: node.ID,
    node_pool: node.NodePool,
  };
  const cores = host.CPU.map((facts) => ({ labels: { ...labels, cpu: facts.CPU }, facts }));
  const disks = host.DiskStats.map((facts) => ({ labels: { ...labels, disk: facts.Device }, facts }));
  return [
    ...measure("nomad.client", [...HOST, ...capacity(agent)], [{ labels, facts: host }]),
    ...measure("nomad.client.host.cpu", CORE, cores),
    ...measure("nomad.client.host.disk", DISK, disks),
    ...measure(
      "cgwarden.agent",
      [["resident_memory_bytes", "gauge", "The agent's own resident memory.", () => process.memoryUsage.rss()]],
      [{ labels: { host: node.Name, version: VERSION }, facts: agent }],
    ),
  ];
}

function capacity({ runner, node: { resources } }: ApiContext): Definition<unknown>[] {
  const all = runner.list();
  const live = all.filter(({ state }) => !isTerminal(state.ClientStatus));
  const running = live.filter(({ state }) => state.ClientStatus === "running");
  const tasks = live.flatMap(({ allocation }) => Object.values(allocation.AllocatedResources.Tasks));
  const cpu = tasks.reduce((sum, task) => sum + task.Cpu.CpuShares, 0);
  const memory = tasks.reduce((sum, task) => sum + task.Memory.MemoryMB, 0);
  const { cpuMHz, memoryMB, reserved } = resources;
  return [
    ["allocated.cpu", "gauge", "CPU given to allocations, in MHz.", () => cpu],
    ["allocated.memory", "gauge", "Memory given to allocations, in MiB.", () => memory],
    ["unallocated.cpu", "gauge", "CPU left for allocations, in MHz.", () => cpuMHz - reserved.cpuMHz - cpu],
    [
      "unallocated.memory",
      "gauge",
      "Memory left for allocations, in MiB.",
      () => memoryMB - reserved.memoryMB - memory,
    ],
    ["allocations.running", "gauge", "Allocations that are running.", () => running.length],
    ["allocations.pending", "gauge", "Allocations that are starting.", () => live.length - running.length],
    [
      "allocations.terminal",
      "gauge",
      "Allocations that have ended and are not yet collected.",
      () => all.length - live.length,
    ],
  ];
}
