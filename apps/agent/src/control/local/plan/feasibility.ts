import { type Constraint, type Job, meetsConstraint, type Resolver, type TaskGroup } from "@cgwarden/jobspec";
import { allServices, consulOf, describeConstraint, resolveTarget, volumesOf } from "@cgwarden/jobspec/internal";
import type { LocalNode } from "../../../model/local-node.ts";
import { findMissingNetwork } from "../../../model/networks.ts";
import type { PlacementFailure } from "../../../model/scheduler-records.ts";
import { findHostVolume } from "../../../model/volumes.ts";
import { matchesPattern } from "../../../util/pattern.ts";
import type { Shortage } from "./usage.ts";

/** Why the node is the wrong one, however empty it is. */
export type Mismatch =
  | { readonly filter: "datacenter" | "pool"; readonly reason: string }
  | {
      readonly filter: "constraint";
      readonly reason: string;
      readonly constraint: string;
      readonly isTemporary?: boolean;
    };

function unmet(constraint: string, detail = ""): Mismatch {
  return { filter: "constraint", constraint, reason: `the node does not meet the constraint ${constraint}${detail}` };
}

export function findMismatch(job: Job, group: TaskGroup, node: LocalNode, resolve: Resolver): Mismatch | undefined {
  if (job.NodePool !== "all" && job.NodePool !== node.NodePool) {
    return {
      filter: "pool",
      reason: `it asks for the node pool "${job.NodePool}", and the node is in "${node.NodePool}"`,
    };
  }
  const datacenters = job.Datacenters ?? ["*"];
  if (!datacenters.some((pattern) => matchesPattern(pattern, node.Datacenter))) {
    const reason = `it asks for the datacenters ${JSON.stringify(datacenters)}, and the node is in "${node.Datacenter}"`;
    return { filter: "datacenter", reason };
  }
  for (const { Driver } of group.Tasks) {
    const driver = node.drivers[Driver];
    if (driver?.healthy) continue;
    const reason = `the driver ${Driver} is unavailable${driver ? `: ${driver.description}` : ""}`;
    return { filter: "constraint", constraint: "missing drivers", reason, isTemporary: driver?.mayRecover };
  }
  const lacksVolume = findMissingVolume(group, node);
  if (lacksVolume) return lacksVolume;
  const missing = findMissingNetwork(group, node);
  // What runs keeps its network, though the next could not be made.
  if (missing) return { filter: "constraint", ...missing, isTemporary: true };
  const provider = allServices(group)[0]?.Provider;
  const lack =
    (provider && node.providerProblem?.(provider)) ||
    (group.Tasks.some(({ Vault }) => Vault) && node.providerProblem?.("vault"));
  // Nomad's CLI shows only the constraint.
  if (lack) return { filter: "constraint", constraint: lack, reason: lack, isTemporary: true };
  const partitions = [group, ...group.Tasks]
    .flatMap((owner) => consulOf(owner).Partition || [])
    .map((RTarget) => ({ LTarget: "${attr.consul.partition}", Operand: "=", RTarget }));
  for (const constraint of [
    ...[job, group, ...group.Tasks].flatMap((scope) => scope.Constraints ?? []),
    ...partitions,
  ]) {
    const found = resolveTarget(constraint.LTarget, resolve);
    const met = constraint.Operand === "distinct_property" ? found !== undefined : meetsConstraint(constraint, resolve);
    if (!met) return unmet(describeConstraint(constraint), ` (it has ${JSON.stringify(found) ?? "no such value"})`);
  }
  return undefined;
}

/** Without an allocation's `index`, volumes that are `per_alloc` are not judged. */
export function findMissingVolume(group: TaskGroup, node: LocalNode, index?: number): Mismatch | undefined {
  for (const request of group.Volumes ? volumesOf(group).values() : []) {
    if (request.PerAlloc && index === undefined) continue;
    const reason = findHostVolume(request, index ?? 0, node.hostVolumes);
    if (typeof reason === "string")
      return { filter: "constraint", constraint: "missing compatible host volumes", reason };
  }
  return undefined;
}

/** Whether a `distinct_*` constraint forbids one more allocation beside `present` others in its scope. */
export function findCrowding(constraints: readonly Constraint[] | null, present: number): Mismatch | undefined {
  for (const { Operand, LTarget, RTarget } of constraints ?? []) {
    if (Operand === "distinct_hosts" && RTarget !== "false" && present >= 1) {
      return unmet(Operand, " (there is only one node)");
    }
    if (Operand === "distinct_property" && present >= Number(RTarget || 1)) {
      return unmet(`${Operand}: ${LTarget} used by ${present} allocs`);
    }
  }
  return undefined;
}

export function describeFailure(
  cause: Mismatch | Shortage,
  count: number,
  job: Job,
  node: LocalNode,
): PlacementFailure {
  const filter = "filter" in cause ? cause.filter : undefined;
  const evaluated = filter !== "datacenter" && filter !== "pool";
  const datacenters = evaluated ? [node.Datacenter] : (job.Datacenters ?? []);
  return {
    NodesEvaluated: evaluated ? 1 : 0,
    NodesInPool: filter === "pool" ? 0 : 1,
    NodesAvailable: Object.fromEntries(datacenters.map((name) => [name, evaluated ? 1 : 0])),
    NodesFiltered: "constraint" in cause ? 1 : 0,
    ConstraintFiltered: "constraint" in cause ? { [cause.constraint]: 1 } : null,
    NodesExhausted: "dimension" in cause ? 1 : 0,
    DimensionExhausted: "dimension" in cause ? { [cause.dimension]: 1 } : null,
    CoalescedFailures: count - 1,
    reason: cause.reason,
  };
}

/** Whether a system job's allocation must leave. It outlasts an engine's restart. */
export function isLasting(mismatch: Mismatch | undefined): boolean {
  return mismatch !== undefined && !("isTemporary" in mismatch && mismatch.isTemporary);
}
