import type { Job } from "@cgwarden/jobspec";
import type { DispatchedJob } from "../../../model/batch.ts";
import { addVersion, refOf } from "../apply/versions.ts";
import type { World } from "../apply/world.ts";
import type { JobHead } from "../state/tables.ts";

/** Registers a child, which is yet to be evaluated. */
export function addChild(world: World, parent: JobHead, child: DispatchedJob): JobHead {
  const { tables } = world;
  // A version's key is the index, and one transaction may add several.
  tables.index++;
  tables.put("jobs", { ...parent, children: (parent.children ?? 0) + 1, ModifyIndex: tables.index });
  return joinFamily(world, addVersion(world, { job: child }), child);
}

export function joinFamily({ tables }: World, head: JobHead, child: DispatchedJob): JobHead {
  const parent = { JobID: child.ParentID, token: child.DispatchIdempotencyToken || undefined };
  return tables.put("jobs", { ...head, parent });
}

export function childOf(parent: Job, suffix: string): Job {
  const ID = `${parent.ID}/${suffix}`;
  return { ...parent, ID, Name: ID, ParentID: parent.ID, ...("VersionTag" in parent && { VersionTag: null }) };
}

/** Named for the second of its launch, or the next one that no forced launch has taken. */
export function periodicChild({ tables }: World, parent: Job, atMs: number): Job {
  for (let second = Math.floor(atMs / 1000); ; second++) {
    const child = { ...childOf(parent, `periodic-${second}`), Periodic: null, DispatchIdempotencyToken: null };
    if (!tables.head(refOf(child))) return child;
  }
}
