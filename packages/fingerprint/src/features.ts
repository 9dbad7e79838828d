import type { Hierarchy } from "@cgwarden/core";
import { type DetectedCgroups, isTrueRoot } from "./detect.ts";
import { type HostFiles, listDirectories, readText } from "./files.ts";
import { ancestorsOf, isWithin } from "./paths.ts";

/** `null` means unknown: v2's root lacks these files, and there was no other cgroup to look at. */
export interface CgroupFeatures {
  /** `cgroup.kill` */
  readonly kill: boolean | null;
  readonly freeze: boolean | null;
  readonly memoryPeak: boolean | null;
  readonly pressure: boolean | null;
  readonly swapAccounting: boolean | null;
}

/** Where this process may make cgroups. */
export interface Delegation {
  /** Anywhere; under `directory` only; nowhere, for want of permission or a mount; or nowhere, as the mount is read-only. */
  readonly access: "full" | "delegated" | "none" | "read-only";
  readonly directory: string | null;
  /** The controllers that have reached `directory`. */
  readonly controllers: readonly string[];
}

export function probeFeatures(files: HostFiles, { version, unified, hierarchies }: DetectedCgroups): CgroupFeatures {
  if (version === 2 && unified) return probeUnified(files, unified);
  const memory = hierarchies.find(({ controllers }) => controllers.includes("memory"));
  const hasMemoryFile = (name: string): boolean => memory !== undefined && files.exists(`${memory.mountPoint}/${name}`);
  return {
    kill: false,
    freeze: hierarchies.some(({ controllers }) => controllers.includes("freezer")),
    memoryPeak: hasMemoryFile("memory.max_usage_in_bytes"),
    pressure: false,
    swapAccounting: hasMemoryFile("memory.memsw.limit_in_bytes"),
  };
}

function probeUnified(files: HostFiles, { mountPoint, controllers }: Hierarchy): CgroupFeatures {
  // Controllers come down from the top, so a child of the root has every file that any cgroup has.
  const [child] = listDirectories(files, mountPoint);
  const sample = isTrueRoot(files, mountPoint) ? child && `${mountPoint}/${child}` : mountPoint;
  const has = (name: string): boolean | null => (sample ? files.exists(`${sample}/${name}`) : null);
  const hasMemoryFile = (name: string): boolean | null =>
    controllers.includes("memory") && (has("memory.max") ? has(name) : null);
  // The file can exist and refuse to be read, when the kernel was booted with psi=0.
  const pressure = readText(files, sample ? `${sample}/cpu.pressure` : "/proc/pressure/cpu") !== undefined;
  return {
    kill: has("cgroup.kill"),
    freeze: has("cgroup.freeze"),
    memoryPeak: hasMemoryFile("memory.peak"),
    pressure,
    swapAccounting: hasMemoryFile("memory.swap.max"),
  };
}

const NO_PLACE = { directory: null, controllers: [] } as const;

export function probeDelegation(files: HostFiles, { version, unified, hierarchies }: DetectedCgroups): Delegation {
  const used = version === 2 && unified ? [unified] : hierarchies;
  if (used.length > 0 && used.every(({ readOnly }) => readOnly)) return { access: "read-only", ...NO_PLACE };
  if (version === 2 && unified) return findDelegatedSubtree(files, unified);
  const writable = used.filter(({ mountPoint, readOnly }) => !readOnly && files.isWritable(mountPoint));
  if (writable.length === 0) return { access: "none", ...NO_PLACE };
  return { access: "full", directory: null, controllers: writable.flatMap(({ controllers }) => controllers).sort() };
}

/** The highest cgroup around this process that it may both make children in and move processes through. */
function findDelegatedSubtree(files: HostFiles, { mountPoint, ownDirectory = mountPoint }: Hierarchy): Delegation {
  const directory = [ownDirectory, ...ancestorsOf(ownDirectory)]
    .filter((path) => isWithin(path, mountPoint))
    .findLast((path) => files.isWritable(path) && files.isWritable(`${path}/cgroup.procs`));
  if (directory === undefined) return { access: "none", ...NO_PLACE };
  const controllers = readText(files, `${directory}/cgroup.controllers`)?.match(/\S+/g)?.sort() ?? [];
  return { access: isTrueRoot(files, directory) ? "full" : "delegated", directory, controllers };
}
