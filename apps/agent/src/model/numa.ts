import type { Task } from "@cgwarden/jobspec";

/** The reservable cores of each NUMA node. */
export type NumaNodes = readonly { readonly node: number; readonly cores: readonly number[] }[];

export function numaNodesOf(cores: readonly { readonly id: number; readonly numaNode: number }[]): NumaNodes {
  const nodes = [...new Set(cores.map(({ numaNode }) => numaNode))];
  return nodes.map((node) => ({ node, cores: cores.flatMap(({ id, numaNode }) => (numaNode === node ? id : [])) }));
}

/** How strongly the task wants its cores and memory on one node. */
export function numaAffinity({ Resources }: Task): "prefer" | "require" | undefined {
  const affinity = Resources.Cores > 0 ? Resources.NUMA?.Affinity : undefined;
  return affinity === "prefer" || affinity === "require" ? affinity : undefined;
}

/** Each node's cores that are not among `taken`, the fullest node first. */
export function freeByNode(nodes: NumaNodes, taken: readonly number[]): NumaNodes {
  const free = nodes.map(({ node, cores }) => ({ node, cores: cores.filter((core) => !taken.includes(core)) }));
  return free.sort((one, other) => one.cores.length - other.cores.length);
}
