import type { UnsupportedLimit } from "./backend.ts";
import type { Limits } from "./limits.ts";

type Sections = Record<string, Record<string, unknown> | undefined>;

const isSection = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The paths of the fields that `limits` names, such as `memory.maxBytes` and `cores`. */
export function namedLimits(limits: Limits): string[] {
  const paths: string[] = [];
  for (const section in limits) {
    const value = limits[section as keyof Limits];
    if (isSection(value)) {
      for (const key in value) if (value[key] !== undefined) paths.push(`${section}.${key}`);
    } else if (value !== undefined) paths.push(section);
  }
  return paths;
}

/** `limits` less the parts that a backend's `unsupported` named: what to ask for when best effort will do. */
export function withoutUnsupported(limits: Limits, unsupported: readonly UnsupportedLimit[]): Limits {
  const kept = structuredClone(limits) as Sections;
  for (const { limit } of unsupported) {
    const [section = "", ...key] = limit.split(".");
    if (key.length === 0) delete kept[section];
    else delete kept[section]?.[key.join(".")];
  }
  return kept;
}

/** What is in force once `update` has been applied over `base`. */
export function mergeLimits(base: Limits, update: Limits): Limits {
  const merged: Record<string, unknown> = { ...base };
  for (const section in update) {
    const value = update[section as keyof Limits];
    if (isSection(value)) {
      const fields = { ...(merged[section] as object) } as Record<string, unknown>;
      for (const key in value) {
        const field = value[key];
        if (field !== undefined)
          fields[key] = isSection(field) ? { ...(fields[key] as object), ...defined(field) } : field;
      }
      merged[section] = fields;
    } else if (value !== undefined) merged[section] = Array.isArray(value) ? [...value] : value;
  }
  if (base.io?.devices && update.io?.devices) {
    (merged.io as Record<string, unknown>).devices = mergeDisks([...base.io.devices, ...update.io.devices]);
  }
  return merged;
}

/** One entry for each disk, later fields winning. */
export function mergeDisks<T extends { readonly major: number; readonly minor: number }>(entries: readonly T[]): T[] {
  const disks = new Map<string, T>();
  for (const entry of entries) {
    const id = `${entry.major}:${entry.minor}`;
    disks.set(id, { ...disks.get(id), ...defined(entry) } as T);
  }
  return [...disks.values()];
}

/** `fields` without its undefined ones, so that what is unknown is absent. */
export function defined<T extends object>(fields: T): { [K in keyof T]?: Exclude<T[K], undefined> } {
  const kept: Record<string, unknown> = {};
  for (const key in fields) if (fields[key] !== undefined) kept[key] = fields[key];
  return kept as { [K in keyof T]?: Exclude<T[K], undefined> };
}
