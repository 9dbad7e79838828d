import type { Cgroup, Hierarchy } from "../cgroup.ts";
import { core } from "./core.ts";
import { cpu, cpuacct } from "./cpu.ts";
import { cpuset } from "./cpuset.ts";
import { devices } from "./devices.ts";
import type { ControlFile, Controller } from "./file.ts";
import { freezer } from "./freezer.ts";
import { hugetlb } from "./hugetlb.ts";
import { io } from "./io.ts";
import { memory } from "./memory.ts";
import { pids } from "./pids.ts";
import { misc, netCls, rdma } from "./scarce.ts";

export interface NamedFile extends ControlFile {
  readonly name: string;
  /** `cgroup` for the core's files. */
  readonly controller: string;
}

const CONTROLLERS: Readonly<Record<string, Controller>> = {
  cgroup: core,
  cpuset,
  cpu,
  cpuacct,
  io,
  memory,
  devices,
  freezer,
  hugetlb,
  pids,
  rdma,
  misc,
  net_cls: netCls,
};

const tables = new WeakMap<Hierarchy, Map<string, NamedFile>>();

/** Every file that a cgroup of `hierarchy` can have. */
function filesOf(hierarchy: Hierarchy): ReadonlyMap<string, NamedFile> {
  let table = tables.get(hierarchy);
  if (table) return table;
  table = new Map();
  for (const controller of ["cgroup", ...hierarchy.controllers]) {
    const files = CONTROLLERS[controller]?.[hierarchy.id === 0 ? "v2" : "v1"] ?? {};
    for (const [fullName, file] of Object.entries(files)) {
      const name = hierarchy.flags.includes("noprefix") ? fullName.replace(/^cpuset\./, "") : fullName;
      if (file.when?.(hierarchy.machine) ?? true) table.set(name, { ...file, name, controller });
    }
  }
  tables.set(hierarchy, table);
  return table;
}

export function findFile(cgroup: Cgroup, name: string): NamedFile | undefined {
  const file = filesOf(cgroup.hierarchy).get(name);
  if (!file || file.only === (cgroup.parent ? "root" : "child")) return undefined;
  return file.controller === "cgroup" || cgroup.has(file.controller) ? file : undefined;
}

export function inherit(cgroup: Cgroup): void {
  if (!cgroup.isV2) for (const controller of cgroup.hierarchy.controllers) CONTROLLERS[controller]?.inherit?.(cgroup);
}
