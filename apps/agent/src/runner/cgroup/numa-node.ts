import { type CgroupBackend, CoresUnavailableError } from "@cgwarden/core";
import { Serial } from "@cgwarden/core/util";
import { freeByNode, type NumaNodes, numaAffinity } from "../../model/numa.ts";
import type { PlacedTask } from "../../model/placed-task.ts";

const turns = new WeakMap<CgroupBackend, Serial>();

/**
 * Calls `reserve` with the NUMA node for a task that has an affinity, while no other task chooses. That is the node
 * that it has, or else the fullest with room, which leaves the emptier ones for larger tasks.
 */
export function withNumaNode<T>(
  cgroups: CgroupBackend,
  nodes: NumaNodes,
  { task, resources }: PlacedTask,
  groupName: string,
  reserve: (node: number | undefined) => Promise<T>,
): Promise<T> {
  const turn = turns.get(cgroups) ?? new Serial();
  turns.set(cgroups, turn);
  return turn.run(async () => {
    const reserved = new Map((await cgroups.cores())?.reserved);
    const own = reserved.get(groupName) ?? [];
    reserved.delete(groupName);
    const named = resources.Cpu.ReservedCores ?? [];
    const count = task.Resources.Cores;
    const fitting = freeByNode(nodes, [...reserved.values()].flat()).filter(
      ({ cores }) => cores.length >= count && named.every((core) => cores.includes(core)),
    );
    const chosen = fitting.find(({ cores }) => own.some((core) => cores.includes(core))) ?? fitting[0];
    if (!chosen && numaAffinity(task) === "require")
      throw new CoresUnavailableError(`no NUMA node has ${count} free cores`, [...reserved.keys()]);
    return reserve(chosen?.node);
  });
}
