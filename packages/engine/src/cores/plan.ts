import type { CpuSet } from "@cgwarden/core";
import { intersection, isSubset, sameSet, union } from "@cgwarden/core/util";

export interface CpusetNode {
  readonly directory: string;
  readonly current: CpuSet;
  readonly wanted: CpuSet;
  readonly children: readonly CpusetNode[];
}

export interface CpusetWrite {
  readonly directory: string;
  readonly cores: CpuSet;
}

/**
 * Orders the writes so that after each one every child is within its parent, and no set is empty on the way: a parent
 * widens to the union first and narrows last. Among siblings, those that only give cores up go first.
 * With `emptyInherits` (v2), an empty set means the parent's, so it is wide enough as it is.
 */
export function planCpusets(node: CpusetNode, emptyInherits: boolean): CpusetWrite[] {
  const { directory, current, wanted } = node;
  const gains = (child: CpusetNode): number => Number(!isSubset(child.wanted, child.current));
  const below = node.children.toSorted((a, b) => gains(a) - gains(b)).flatMap((it) => planCpusets(it, emptyInherits));
  const widens = below.length > 0 && !(emptyInherits && current.length === 0);
  const meanwhile = widens ? union(current, wanted) : current;
  return [
    ...(sameSet(meanwhile, current) ? [] : [{ directory, cores: meanwhile }]),
    ...below,
    ...(sameSet(wanted, meanwhile) ? [] : [{ directory, cores: wanted }]),
  ];
}

/** What becomes of a set that someone else chose, when the one above it changes to `above`. */
export function fitWithin(current: CpuSet, above: CpuSet): CpuSet {
  const kept = intersection(current, above);
  return kept.length > 0 || current.length === 0 ? kept : above;
}
