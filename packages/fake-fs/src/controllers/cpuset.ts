import { type CpuSet, formatCpuSet } from "@cgwarden/core";
import { intersection, isSubset, sameSet } from "@cgwarden/core/util";
import { type Cgroup, defineState } from "../cgroup.ts";
import { fail } from "../errno.ts";
import type { Machine } from "../machine.ts";
import { parseIdList, parseUnsigned } from "../parse.ts";
import type { ControlFile, Controller } from "./file.ts";

type Kind = "cpus" | "mems";
type Claim = { readonly ids: CpuSet; readonly exclusive: boolean };

const KINDS: readonly Kind[] = ["cpus", "mems"];
const MAX_NODES = 1024;

const online = (machine: Machine, kind: Kind): CpuSet => (kind === "cpus" ? machine.onlineCpus : machine.memoryNodes);

const stateOf = defineState("cpuset", ({ parent, machine }): Record<Kind, Claim> => {
  const initial = (ids: CpuSet): Claim => ({ ids: parent ? [] : ids, exclusive: !parent });
  return { cpus: initial(machine.possibleCpus), mems: initial(machine.memoryNodes) };
});

const hasV2Rules = (cgroup: Cgroup): boolean => cgroup.isV2 || cgroup.hierarchy.flags.includes("cpuset_v2_mode");
const fitsIn = (inner: Claim, outer: Claim): boolean =>
  isSubset(inner.ids, outer.ids) && (outer.exclusive || !inner.exclusive);

export function effectiveSet(cgroup: Cgroup, kind: Kind): CpuSet {
  if (!cgroup.parent) return online(cgroup.machine, kind);
  const inherited = effectiveSet(cgroup.parent, kind);
  const overlap = intersection(stateOf(cgroup)[kind].ids, inherited);
  return overlap.length === 0 && hasV2Rules(cgroup) ? inherited : overlap;
}

export function checkCpusetCanRun(cgroup: Cgroup): void {
  if (KINDS.some((kind) => effectiveSet(cgroup, kind).length === 0)) fail("ENOSPC");
}

function claim(cgroup: Cgroup, kind: Kind, change: Partial<Claim>): void {
  const { parent } = cgroup;
  const present = stateOf(cgroup)[kind];
  const wanted = { ...present, ...change };
  if (!hasV2Rules(cgroup) || !cgroup.machine.profile.since(5, 17)) {
    const trial = { ...stateOf(cgroup), [kind]: wanted };
    for (const child of cgroup.children.values())
      if (!KINDS.every((each) => fitsIn(stateOf(child)[each], trial[each]))) fail("EBUSY");
  }
  if (parent && !hasV2Rules(cgroup) && !fitsIn(wanted, stateOf(parent)[kind])) fail("EACCES");
  if (present.ids.length > 0 && wanted.ids.length === 0 && cgroup.populated) fail("ENOSPC");
  for (const sibling of parent?.children.values() ?? []) {
    const other = stateOf(sibling)[kind];
    const exclusive = sibling !== cgroup && (wanted.exclusive || other.exclusive);
    if (exclusive && intersection(wanted.ids, other.ids).length > 0) fail("EINVAL");
  }
  stateOf(cgroup)[kind] = wanted;
}

function requested(kind: Kind): ControlFile {
  return {
    read: (cgroup) => formatCpuSet(stateOf(cgroup)[kind].ids),
    write(cgroup, text) {
      if (!cgroup.parent) fail("EACCES");
      const size = kind === "cpus" ? (cgroup.machine.possibleCpus.at(-1) ?? 0) + 1 : MAX_NODES;
      const ids = parseIdList(text, size, cgroup.machine.profile.since(5, 14));
      if (!isSubset(ids, stateOf(cgroup.hierarchy.root)[kind].ids)) fail("EINVAL");
      if (!sameSet(ids, stateOf(cgroup)[kind].ids)) claim(cgroup, kind, { ids });
    },
  };
}

function exclusive(kind: Kind): ControlFile {
  return {
    read: (cgroup) => Number(stateOf(cgroup)[kind].exclusive),
    write: (cgroup, text) => claim(cgroup, kind, { exclusive: parseUnsigned(text) !== 0n }),
  };
}

const effective = (kind: Kind): ControlFile => ({ read: (cgroup) => formatCpuSet(effectiveSet(cgroup, kind)) });

/** What `cgroup.clone_children` does. One exclusive sibling turns it off. */
export function cloneCpuset(cgroup: Cgroup, parent: Cgroup): void {
  const siblings = [...parent.children.values()];
  if (siblings.some((sibling) => KINDS.some((kind) => stateOf(sibling)[kind].exclusive))) return;
  for (const kind of KINDS) stateOf(cgroup)[kind] = { ids: stateOf(parent)[kind].ids, exclusive: false };
}

/** v1 drops an offline CPU from every cpuset for good, and moves the processes of an emptied one up. */
export function hotplug(machine: Machine, cpus: CpuSet): void {
  machine.onlineCpus = cpus;
  const { root } = machine.hierarchyOf("cpuset");
  if (hasV2Rules(root)) return;
  for (const cgroup of root.subtree()) {
    const state = stateOf(cgroup);
    state.cpus = { ...state.cpus, ids: cgroup.parent ? intersection(state.cpus.ids, cpus) : cpus };
    const refuge = cgroup.lineage().find((ancestor) => stateOf(ancestor).cpus.ids.length > 0) ?? root;
    for (const process of [...cgroup.processes]) process.moveTo(refuge);
  }
}

export const cpuset: Controller = {
  v1: {
    "cpuset.cpus": requested("cpus"),
    "cpuset.mems": requested("mems"),
    "cpuset.effective_cpus": effective("cpus"),
    "cpuset.effective_mems": effective("mems"),
    "cpuset.cpu_exclusive": exclusive("cpus"),
    "cpuset.mem_exclusive": exclusive("mems"),
  },
  v2: {
    "cpuset.cpus": { ...requested("cpus"), only: "child" },
    "cpuset.mems": { ...requested("mems"), only: "child" },
    "cpuset.cpus.effective": effective("cpus"),
    "cpuset.mems.effective": effective("mems"),
  },
};
