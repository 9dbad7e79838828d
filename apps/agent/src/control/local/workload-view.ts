import { readablePaths, type VariableGrants } from "../../acl/workload-reads.ts";
import { AccessError } from "../../model/access-error.ts";
import type { VariableRef } from "../../model/variable.ts";
import type { TokenView, Variables } from "../../ports/variables.ts";
import type { Workload } from "../../ports/workloads.ts";
import type { LocalCatalog } from "./catalog.ts";

/** What Nomad lets a workload do with no policy: read services, and read its job's variables. `grants` add to those. */
export function workloadView(
  workload: Workload,
  variables: Variables,
  catalog: LocalCatalog,
  grants: VariableGrants,
): TokenView {
  const isReadable = readablePaths(workload, grants);
  const mayRead = ({ Namespace, Path }: VariableRef): boolean =>
    Namespace === workload.allocation.Namespace && isReadable(Path);
  const deny = (): Promise<never> => Promise.reject(new AccessError(403, "Permission denied"));
  return {
    services: (...query) => catalog.services(...query),
    serviceNames: (namespace, blocking) => (namespace === "*" ? deny() : catalog.serviceNames(namespace, blocking)),
    variables: {
      read: (ref, blocking) => (mayRead(ref) ? variables.read(ref, blocking) : deny()),
      async list(...query) {
        const { value, index } = await variables.list(...query);
        return { value: value.filter(mayRead), index };
      },
      put: deny,
      delete: deny,
    },
  };
}
