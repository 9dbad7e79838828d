import type { Resolver } from "@cgwarden/jobspec";
import { consulOf, type Service, servicesOf } from "@cgwarden/jobspec/internal";
import { taskPorts } from "../../model/allocation.ts";
import { groupOf } from "../../model/placed-task.ts";
import type { Additions, AllocationScope, SharedScope, TaskScope } from "../../ports/hook.ts";
import type { Networks } from "./address.ts";

/** A group or a task, as far as its services care. Each answer is the latest. */
export interface ServiceOwner {
  readonly scope: AllocationScope;
  /** Its part of each service's id. */
  readonly name: string;
  /** Unique on the node, which the name is not. */
  readonly key: string;
  services(): readonly Service[];
  variables(additions: Additions): Resolver;
  networks(additions: Additions): Networks;
  consulNamespace(): string | undefined;
  /** Where a script check runs. */
  taskNamed(name: string): TaskScope | undefined;
}

export function ownerOfGroup(scope: SharedScope): ServiceOwner {
  return {
    scope,
    name: `group-${scope.allocation.TaskGroup}`,
    key: scope.allocation.ID,
    services: () => servicesOf(groupOf(scope.allocation)),
    variables: (additions) => scope.variables(additions),
    networks({ network }) {
      const { Ports, Networks } = scope.allocation.AllocatedResources.Shared;
      return { ports: Ports ?? [], hostAddress: Networks?.[0]?.IP || Ports?.[0]?.HostIP, shared: network };
    },
    consulNamespace: () => consulOf(groupOf(scope.allocation)).Namespace,
    taskNamed: (name) => scope.taskNamed(name),
  };
}

export function ownerOfTask(scope: TaskScope): ServiceOwner {
  return {
    scope,
    name: scope.task.Name,
    key: `${scope.allocation.ID}/${scope.task.Name}`,
    services: () => servicesOf(scope.task),
    variables: (additions) => scope.variables(additions, "task"),
    networks({ network }) {
      const { Shared, Tasks } = scope.allocation.AllocatedResources;
      const own = Object.hasOwn(Tasks, scope.task.Name) ? Tasks[scope.task.Name] : undefined;
      return {
        ports: [...(Shared.Ports ?? []), ...(own ? taskPorts(own) : [])],
        hostAddress: own?.Networks?.[0]?.IP,
        // A task in its group's namespace has that address as its own.
        driver: network?.address && !scope.driverNetwork?.address ? { address: network.address } : scope.driverNetwork,
      };
    },
    consulNamespace: () => consulOf(scope.task).Namespace || consulOf(groupOf(scope.allocation)).Namespace,
    taskNamed: () => scope,
  };
}
