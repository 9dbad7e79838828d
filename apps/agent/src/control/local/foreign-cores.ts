import type { CgroupBackend } from "@cgwarden/core";
import type { ForeignCores } from "./plan/usage.ts";
import type { Tables } from "./state/tables.ts";

export type CoreSource = Pick<CgroupBackend, "cores" | "list">;

export const NO_FOREIGN_CORES: ForeignCores = { reserved: 0, sharing: false };

/** Reads from the tree what groups that belong to no allocation of ours have: a `run`'s, or a former Nomad's. */
export async function readForeignCores(cgroups: CoreSource, tables: Tables): Promise<ForeignCores> {
  const assignment = await cgroups.cores();
  if (!assignment) return NO_FOREIGN_CORES;
  const strangers = (await cgroups.list()).filter((name) => !tables.all.allocations.has(name.split(".", 1)[0] ?? ""));
  const cores = strangers.flatMap((name) => assignment.reserved.get(name) ?? []);
  return {
    reserved: new Set(cores.filter((core) => assignment.all.includes(core))).size,
    taken: [...assignment.reserved.values()].flat(),
    sharing: strangers.some((name) => !assignment.reserved.has(name)),
  };
}
