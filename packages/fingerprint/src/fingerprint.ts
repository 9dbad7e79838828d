import { findMissingControllers, type MissingController, usableControllers } from "./controllers.ts";
import { type CpuTopology, readCpuTopology } from "./cpu.ts";
import { detectFrom, readMounts } from "./detect.ts";
import { type CgroupFeatures, type Delegation, probeDelegation, probeFeatures } from "./features.ts";
import { type HostFiles, systemFiles } from "./files.ts";
import { type CgroupLayout, layoutOf } from "./layout.ts";
import { type MemoryInfo, readMemory, readSystem, type SystemInfo } from "./system.ts";

/** What a host has, as plain data that survives JSON. */
export interface Fingerprint extends CgroupLayout, SystemInfo {
  /** The cgroup version to use. */
  readonly version: 1 | 2 | null;
  /** The controllers that work with that version. */
  readonly usableControllers: readonly string[];
  readonly missingControllers: readonly MissingController[];
  readonly delegation: Delegation;
  readonly features: CgroupFeatures;
  readonly cpu: CpuTopology;
  readonly memory: MemoryInfo;
}

/** Only reads. It needs no privilege and no cgroups. */
export function fingerprintHost(files: HostFiles = systemFiles): Fingerprint {
  const mounts = readMounts(files);
  const cgroups = detectFrom(files, mounts);
  return {
    ...layoutOf(mounts),
    version: cgroups.version ?? null,
    usableControllers: usableControllers(cgroups),
    missingControllers: findMissingControllers(cgroups, files),
    delegation: probeDelegation(files, cgroups),
    features: probeFeatures(files, cgroups),
    cpu: readCpuTopology(files),
    memory: readMemory(files),
    ...readSystem(files),
  };
}
