// The controllers that both versions spell almost alike.
import type { Limit, Limits, PidsLimits, PidsStats } from "@cgwarden/core";
import type { ReadFile } from "./features.ts";
import { fieldOf, numberOf, parseLimit } from "./parse.ts";
import { holdsBytes, type Setting } from "./settings.ts";

/** Every size that x86-64 and arm64 offer. The file port lists no files, so each is looked for. */
export const HUGE_PAGE_SIZES = ["64KB", "2MB", "32MB", "512MB", "1GB", "16GB"];

export function pidsSettings(directory: string, { max }: PidsLimits): Setting[] {
  return max === undefined ? [] : [{ limit: "pids.max", path: `${directory}/pids.max`, value: `${max}` }];
}

export function readPidsLimits(read: (file: string) => string | undefined): PidsLimits {
  return { max: parseLimit(read("pids.max") ?? "max") };
}

export function hugetlbSettings(
  limits: NonNullable<Limits["hugetlb"]>,
  pathOf: (size: string) => string,
  unlimited: string,
): Setting[] {
  return Object.entries(limits).flatMap(([size, bytes]): Setting[] => {
    if (bytes === undefined) return [];
    const pageBytes = Number.parseInt(size, 10) * 1024 ** ("KMG".indexOf(size.at(-2) ?? "") + 1);
    const value = bytes === "max" ? unlimited : `${bytes}`;
    return [{ limit: `hugetlb.${size}`, path: pathOf(size), value, holds: holdsBytes(bytes, [pageBytes]) }];
  });
}

export function readHugetlbLimits(read: (size: string) => string | undefined): Record<string, Limit> {
  const found = HUGE_PAGE_SIZES.map((size) => [size, read(size)] as const);
  return Object.fromEntries(found.flatMap(([size, text]) => (text === undefined ? [] : [[size, parseLimit(text)]])));
}

/** Why the limit at `path` cannot be set, if it is for a page size that this host lacks. */
export function hugetlbRefusal(path: string, hasSize: (size: string) => boolean): string | undefined {
  if (!path.startsWith("hugetlb.") || hasSize(path.slice("hugetlb.".length))) return undefined;
  return `this host's huge page sizes are ${HUGE_PAGE_SIZES.filter(hasSize).join(", ") || "none"}`;
}

export function readPidsStats(read: ReadFile | undefined): PidsStats | undefined {
  const current = numberOf(read?.("pids.current"));
  if (current === undefined) return undefined;
  const max = fieldOf(read?.("pids.events"), "max");
  return max === undefined ? { current } : { current, events: { max } };
}

export function workingSetOf(usageBytes: number | undefined, inactiveBytes: number | undefined): number | undefined {
  return usageBytes === undefined || inactiveBytes === undefined ? undefined : Math.max(0, usageBytes - inactiveBytes);
}
