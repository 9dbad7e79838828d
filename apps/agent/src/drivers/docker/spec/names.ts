import type { EngineConfig } from "../../../config/engine-config.ts";
import type { NodeIdentity } from "../../../model/node.ts";
import type { RunSpec } from "../../../ports/driver.ts";
import { matchesPattern } from "../../../util/pattern.ts";
import type { ContainerConfig } from "../config/container-config.ts";

/** Only a container with this node's id here is ever changed or removed. */
export const NODE_LABEL = "cgwarden.node_id";
export const RUN_LABEL = "cgwarden.run";
export const ALLOCATION_LABEL = "com.hashicorp.nomad.alloc_id";

/** Nomad's, which tools match on. */
export function containerName(task: string, allocationId: string): string {
  return `${task.replace(/[^\w.-]/g, "_").replace(/^[_.-]/, "0$&")}-${allocationId}`;
}

export function containerLabels(
  { id, config, placed: { allocation, task } }: RunSpec<ContainerConfig>,
  { extraLabels }: EngineConfig,
  node: Pick<NodeIdentity, "ID" | "Name">,
): Record<string, string> {
  const extra = Object.entries({
    job_name: allocation.Job.Name,
    job_id: allocation.JobID,
    parent_job_id: allocation.Job.ParentID,
    task_group_name: allocation.TaskGroup,
    task_name: task.Name,
    namespace: allocation.Namespace,
    node_name: node.Name,
    node_id: node.ID,
  }).filter(([name, value]) => value && extraLabels.some((pattern) => matchesPattern(pattern, name)));
  const nomads = [["alloc_id", allocation.ID], ...extra].map(([name, value]) => [`com.hashicorp.nomad.${name}`, value]);
  return { ...config.labels, ...Object.fromEntries(nomads), [NODE_LABEL]: node.ID, [RUN_LABEL]: id };
}
