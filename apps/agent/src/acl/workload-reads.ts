import type { ClientConfig } from "../config/agent-config.ts";
import { AccessError, statusOf } from "../model/access-error.ts";
import type { TokenView } from "../ports/variables.ts";
import type { BlockingQuery, Workload, WorkloadApi } from "../ports/workloads.ts";

export type VariableGrants = ClientConfig["variableGrants"];

type Reads = Pick<WorkloadApi, "services" | "serviceNames" | "variable" | "variables">;

/** The variables that Nomad lets a workload read and list with no policy. */
function ownPaths(workload: Workload): string[] {
  const names = ["nomad/jobs", familyOf(workload), workload.allocation.TaskGroup, workload.task.Name];
  return names.map((_, index) => names.slice(0, index + 1).join("/"));
}

function familyOf({ allocation }: Workload): string {
  return allocation.Job.ParentID || allocation.JobID;
}

/** Which paths of its namespace a workload may read: its own, and those that the operator grants its job. */
export function readablePaths(workload: Workload, grants: VariableGrants = {}): (path: string) => boolean {
  const own = ownPaths(workload);
  const granted = [familyOf(workload), "*"].flatMap((job) => (Object.hasOwn(grants, job) && grants[job]) || []);
  return (path) =>
    own.includes(path) ||
    granted.some((each) => (each.endsWith("*") ? path.startsWith(each.slice(0, -1)) : path === each));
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
        const wayOut = "The agent's client.variable_grants allows more, or under servers an ACL policy for the job";
        throw new AccessError(403, `Permission denied: the task may not read the variable ${Path}; ${own}. ${wayOut}`);
      }
    },
    variables: async (prefix, query) => (await view(query)).variables.list(namespaceOf(query), prefix, query),
  };
}
