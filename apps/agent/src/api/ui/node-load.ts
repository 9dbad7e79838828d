import { readFile } from "node:fs/promises";
import { parseCpuSet } from "@cgwarden/core";
import { fingerprintHost } from "@cgwarden/fingerprint";
import { isTerminal } from "../../model/allocation.ts";
import { placedTasks } from "../../model/placed-task.ts";
import { MIB } from "../../model/units.ts";
import type { Call } from "../route.ts";

const numaNodes = new Map<number, number>();

/** What the node has promised, beside what is used. */
export async function readLoad({ agent }: Call): Promise<object> {
  const { resources } = agent.node;
  const [host, cpu, memory, io] = await Promise.all([agent.host.read(), ...["cpu", "memory", "io"].map(readPressure)]);
  const tasks = agent.runner
    .list()
    .filter(({ state }) => !isTerminal(state.ClientStatus))
    .flatMap((running) => placedTasks(running.allocation).map((placed) => ({ ...placed, running })));
  const owners = new Map<number, object>();
  for (const { running, allocation, task, resources } of tasks.filter(({ task }) => task.Resources.Cores > 0)) {
    // Servers name the cores. Otherwise the tree has chosen them.
    const held = (await running.cgroup(task.Name))?.limits.cores;
    for (const core of typeof held === "string" ? parseCpuSet(held, "cores") : (resources.Cpu.ReservedCores ?? []))
      owners.set(core, {
        allocationId: allocation.ID,
        namespace: allocation.Namespace,
        job: allocation.JobID,
        task: task.Name,
      });
  }
  const cores = host.CPU.map(({ CPU, Total }) => ({ id: Number(CPU.slice("cpu".length)), busyPercent: Total }));
  if (cores.some(({ id }) => !numaNodes.has(id))) {
    const known = fingerprintHost().cpu.cores;
    for (const { id } of cores) numaNodes.set(id, known.find((core) => core.id === id)?.numaNode ?? 0);
  }
  return {
    cores: cores.map((core) => ({
      ...core,
      numaNode: numaNodes.get(core.id),
      isForTasks: resources.reservableCores.includes(core.id),
      reservedBy: owners.get(core.id),
    })),
    cpu: {
      capacityMHz: resources.cpuMHz - resources.reserved.cpuMHz,
      promisedMHz: tasks.reduce((sum, { resources }) => sum + resources.Cpu.CpuShares, 0),
    },
    memory: {
      capacityBytes: (resources.memoryMB - resources.reserved.memoryMB) * MIB,
      promisedBytes: tasks.reduce((sum, { resources }) => sum + resources.Memory.MemoryMB * MIB, 0),
      totalBytes: host.Memory.Total,
      usedBytes: host.Memory.Used,
    },
    pressure: { cpu, memory, io },
  };
}

/** The share of time in which some task waited. A kernel may be built or booted without these files. */
async function readPressure(resource: string): Promise<object | undefined> {
  const text = await readFile(`/proc/pressure/${resource}`, "utf8").catch(() => "");
  const found = /^some avg10=(\S+) avg60=(\S+) avg300=(\S+)/.exec(text);
  return found ? { avg10: Number(found[1]), avg60: Number(found[2]), avg300: Number(found[3]) } : undefined;
}
