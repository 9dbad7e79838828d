import { taskLink } from "../address.ts";
import type { NodeLoad } from "../api/records.ts";
import { Bar } from "../parts/layout.tsx";

export function Cores({ cores }: Pick<NodeLoad, "cores">) {
  const nodes = [...new Set(cores.map(({ numaNode }) => numaNode))].sort((one, other) => one - other);
  return nodes.map((node) => (
    <div key={node}>
      <h3>NUMA node {node}</h3>
      <ul class="cores">
        {cores
          .filter(({ numaNode }) => numaNode === node)
          .map(({ id, busyPercent, isForTasks, reservedBy: owner }) => (
            <li key={id} class={owner ? "reserved" : undefined}>
              <div class="meter">
                <span>Core {id}</span>
                <span class="soft">{Math.round(busyPercent)}% busy</span>
                <Bar share={busyPercent / 100} />
              </div>
              {owner ? (
                <a href={taskLink(owner.allocationId, owner.task)}>
                  {owner.job} / {owner.task}
                </a>
              ) : (
                <span class="soft">{isForTasks ? "shared" : "kept for the host"}</span>
              )}
            </li>
          ))}
      </ul>
    </div>
  ));
}
