import { AccessError, statusOf } from "../model/access-error.ts";
import type { TokenView } from "../ports/variables.ts";
import type { BlockingQuery, Workload, WorkloadApi } from "../ports/workloads.ts";

type Reads = Pick<WorkloadApi, "services" | "serviceNames" | "variable" | "variables">;

/** The variables that Nomad lets a workload read and list with no policy. */
export function ownPaths({ allocation, task }: Workload): string[] {
  const names = ["nomad/jobs", allocation.Job.ParentID || allocation.JobID, allocation.TaskGroup, task.Name];
  return names.map((_, index) => names.slice(0, index + 1).join("/"));
}

/** A hook's reads, each made with the rights of its task. */
export function workloadReads(viewOf: (workload: Workload, signal: AbortSignal) => Promise<TokenView>): Reads {
  const view = ({ workload, signal }: BlockingQuery): Promise<TokenView> => viewOf(workload, signal);
  const namespaceOf = (query: BlockingQuery): string => query.namespace || query.workload.allocation.Namespace;
  return {
    services: async (name, query) => (await view(query)).services(namespaceOf(query), name, query),
    async serviceNames(query) {
      const { value, index } = await (await view(query)).serviceNames(namespaceOf(query), query);
      return { value: value.flatMap(({ Services }) => Services), index };
    },
    async variable(Path, query) {
      try {
        return await (await view(query)).variables.read({ Namespace: namespaceOf(query), Path }, query);
      } catch (error) {
        if (statusOf(error) !== 403) throw error;
        const own = `a task's own are ${ownPaths(query.workload).join(", ")}, in its job's namespace`;
        throw new AccessError(403, `Permission denied: the task may not read the variable ${Path}; ${own}`);
      }
    },
    variables: async (prefix, query) => (await view(query)).variables.list(namespaceOf(query), prefix, query),
  };
}
