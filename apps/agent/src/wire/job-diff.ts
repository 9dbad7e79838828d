import type { Job, Task, TaskGroup } from "@cgwarden/jobspec";
import type { GroupUpdates } from "../ports/scheduler.ts";

type Change = "Added" | "Deleted" | "Edited" | "None";

interface FieldDiff {
  readonly Type: Change;
  readonly Name: string;
  readonly Old: string;
  readonly New: string;
}

export interface ObjectDiff {
  readonly Type: Change;
  readonly Name: string;
  readonly Fields: readonly FieldDiff[];
  readonly Objects: readonly ObjectDiff[];
}

type TaskDiff = ObjectDiff & { readonly Annotations: readonly string[] };
type GroupDiff = ObjectDiff & { readonly Tasks: readonly TaskDiff[]; readonly Updates: Record<string, number> };
export type JobDiff = ObjectDiff & { readonly ID: string; readonly TaskGroups: readonly GroupDiff[] };

/** The agent's own bookkeeping, and what each group repeats. */
const NOT_THE_USERS = ["ID", "TaskGroups", "Update", "Status", "StatusDescription", "Stable", "Version", "SubmitTime"];
const INDEXES = ["CreateIndex", "ModifyIndex", "JobModifyIndex"];
const STRING_MAPS: ReadonlySet<string> = new Set(["Meta", "Env"]);
const UPDATE_NAMES: Readonly<Record<keyof GroupUpdates, string>> = {
  Ignore: "ignore",
  Place: "create",
  Stop: "destroy",
  InPlaceUpdate: "in-place update",
  DestructiveUpdate: "create/destroy update",
  Canary: "canary",
};

/** The difference between two versions of a job, as `nomad job plan` prints it. */
export function diffJobs(
  before: Job | undefined,
  after: Job,
  updates: Readonly<Record<string, GroupUpdates>> = {},
): JobDiff {
  const TaskGroups = pairByName(before?.TaskGroups, after.TaskGroups).map(([name, old, now]) =>
    diffGroups(name, old, now, updates[name]),
  );
  const own = diffObjects(after.ID, before, after, [...NOT_THE_USERS, ...INDEXES]);
  return { ...withChildren(own, TaskGroups), ID: after.ID, TaskGroups };
}

function diffGroups(name: string, before?: TaskGroup, after?: TaskGroup, updates?: GroupUpdates): GroupDiff {
  const Tasks = pairByName<Task>(before?.Tasks, after?.Tasks).map(([task, old, now]) => {
    const diff = diffObjects(task, old, now, ["Name"]);
    return { ...diff, Annotations: updates ? consequences(diff.Type, updates) : [] };
  });
  const counts = Object.entries(UPDATE_NAMES).map(([field, label]) => [label, updates?.[field as keyof GroupUpdates]]);
  const Updates = Object.fromEntries(counts.filter(([, count]) => count));
  return { ...withChildren(diffObjects(name, before, after, ["Name", "Tasks"]), Tasks), Tasks, Updates };
}

function consequences(change: Change, updates: GroupUpdates): string[] {
  if (change === "Added") return ["forces create"];
  if (change === "Deleted") return ["forces destroy"];
  if (change === "None") return [];
  if (updates.DestructiveUpdate + updates.Canary > 0) return ["forces create/destroy update"];
  return updates.InPlaceUpdate > 0 ? ["forces in-place update"] : [];
}

function withChildren(own: ObjectDiff, children: readonly ObjectDiff[]): ObjectDiff {
  return own.Type === "None" && children.some(isChanged) ? { ...own, Type: "Edited" } : own;
}

function pairByName<T extends { readonly Name: string }>(
  before: readonly T[] = [],
  after: readonly T[] = [],
): [string, T | undefined, T | undefined][] {
  const [old, now] = [before, after].map((list) => new Map(list.map((item) => [item.Name, item])));
  const names = new Set([...before, ...after].map((item) => item.Name));
  return [...names].sort().map((name) => [name, old?.get(name), now?.get(name)]);
}

function diffObjects(Name: string, before?: object, after?: object, skipped: readonly string[] = []): ObjectDiff {
  const [old, now] = [split(before, skipped, Name), split(after, skipped, Name)];
  const Fields = keysOf(old.fields, now.fields).map((field) =>
    diffFields(field, old.fields.get(field), now.fields.get(field)),
  );
  const Objects = keysOf(old.blocks, now.blocks).flatMap((key) =>
    diffLists(key, old.blocks.get(key), now.blocks.get(key)),
  );
  const edited = Fields.some(isChanged) || Objects.length > 0;
  const Type = !before ? "Added" : !after ? "Deleted" : edited ? "Edited" : "None";
  return { Type, Name, Fields: Fields.filter(isChanged), Objects };
}

function diffFields(Name: string, old: string | undefined, now: string | undefined): FieldDiff {
  const Type = old === now ? "None" : old === undefined ? "Added" : now === undefined ? "Deleted" : "Edited";
  return { Type, Name, Old: old ?? "", New: now ?? "" };
}

/** Blocks that are on both sides drop out; the rest are compared in order. */
function diffLists(name: string, before: readonly object[] = [], after: readonly object[] = []): ObjectDiff[] {
  const without = (blocks: readonly object[], others: readonly object[]): object[] => {
    const texts = new Set(others.map((other) => JSON.stringify(other)));
    return blocks.filter((block) => !texts.has(JSON.stringify(block)));
  };
  const [old, now] = [without(before, after), without(after, before)];
  const length = Math.max(old.length, now.length);
  return Array.from({ length }, (_, place) => diffObjects(name, old[place], now[place])).filter(isChanged);
}

/** Sorts an object's members into plain fields and nested blocks. All of a driver's `Config` counts as fields. */
function split(
  value: object | undefined,
  skipped: readonly string[],
  name: string,
): { fields: Map<string, string>; blocks: Map<string, object[]> } {
  const fields = new Map<string, string>();
  const blocks = new Map<string, object[]>();
  const flatten = (path: string, member: unknown): void => {
    if (isObject(member)) for (const [key, inner] of Object.entries(member)) flatten(`${path}[${key}]`, inner);
    else if (member !== null && member !== undefined && (member !== "" || path.endsWith("]")))
      fields.set(path, String(member));
  };
  for (const [key, member] of Object.entries(value ?? {})) {
    if (skipped.includes(key)) continue;
    const items: unknown[] = [member].flat();
    if (name !== "Config" && !STRING_MAPS.has(key) && items.every(isObject)) blocks.set(key, items);
    else flatten(key, member);
  }
  return { fields, blocks };
}

function keysOf(one: ReadonlyMap<string, unknown>, other: ReadonlyMap<string, unknown>): string[] {
  return [...new Set([...one.keys(), ...other.keys()])].sort();
}

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

function isChanged(diff: { readonly Type: Change }): boolean {
  return diff.Type !== "None";
}
