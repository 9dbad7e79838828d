import type { Membership } from "../backend.ts";
import type { Cgroupfs } from "../kernel/cgroupfs.ts";
import type { Present, Setting } from "../kernel/settings.ts";
import type { Limits } from "../limits.ts";
import type { Release } from "../ports.ts";
import type { Stats } from "../stats.ts";
import type { Layout, Site } from "./layout.ts";

export type Devices = NonNullable<Limits["devices"]>;

export interface CpusetFiles {
  readonly cpus: string;
  readonly mems: string;
  /** What a cgroup really has, which on v2 may be inherited. */
  readonly effectiveCpus: string;
  readonly effectiveMems: string;
}

/** All that differs between the cgroup versions. Ownership, cores, events and migration are built on it. */
export interface Dialect {
  readonly fs: Cgroupfs;
  readonly layout: Layout;
  /** Absent without the controller. */
  readonly cpuset: CpusetFiles | undefined;
  readonly devices: DeviceControl;
  readonly lifecycle: Lifecycle;
  /** Present where a group's `memory.lowBytes` counts only if its ancestors carry it too. */
  readonly protection?: Protection | undefined;

  /** Makes the directory that the tree's lock is taken on. */
  createParent(): void;
  /** Whether `prepare` would change nothing. */
  isPrepared(): boolean;
  /** Makes whatever is missing of the parent, `share` and `reserve`. */
  prepare(): Promise<void>;
  /** Finds the kernel's optional features, in a tree that is prepared. */
  probe(): void;

  /** Why this host cannot enforce the field of `limits` at `path`, if it cannot. */
  refusal(path: string, limits: Limits): string | undefined;
  /** The writes for everything but cpusets and devices, in a safe order. */
  settings(site: Site, limits: Limits, present: Present): Setting[];
  /** Everything but cpusets and devices. */
  readLimits(site: Site): Limits;

  path(site: Site): string;
  membership(site: Site): Membership;
  /** The group's path below the mount point, if a runtime that uses it in every hierarchy ends up under our limits. */
  runtimePath(site: Site): string | undefined;
  /** Where such a runtime makes the group's directory in the hierarchies that we do not use. */
  runtimeLeftovers(name: string): string[];
  /** Whether every directory is there, and every process in all of them. Called often, so it reads little. */
  isIntact(site: Site): boolean;
  stats(site: Site): Stats;
  oomKills(site: Site): number | undefined;
  /** Calls `listener` when the count of OOM kills may have risen. */
  watchOomKills(site: Site, listener: () => void): Release;
}

export interface DeviceControl {
  /** `known` is what this process last set, which v1 cannot always read back. */
  set(site: Site, wanted: Devices, known: Devices | undefined): void | Promise<void>;
  /** Describes what is in force, if that is not `wanted`. */
  difference(site: Site, wanted: Devices, known: Devices | undefined): string | undefined;
  read(site: Site): Devices | undefined;
  close(): void;
}

export interface Lifecycle {
  isPopulated(site: Site): boolean;
  /** Calls `listener` when the group may have become empty. Absent where the kernel has no such notice. */
  watchPopulated?(site: Site, listener: () => void): Release;
  /** A value that changes whenever a process runs in the group. */
  activity(site: Site): string | undefined;
  isFrozen(site: Site): boolean;
  freeze(site: Site): Promise<void>;
  thaw(site: Site): void;
  /** One round of SIGKILL for the whole subtree. The caller waits and repeats. */
  signalAll(site: Site): void | Promise<void>;
}

export interface Protection {
  of(site: Site): number;
  /** Adds `bytes`, which may be negative, to what the group's ancestors carry. */
  carry(site: Site, bytes: number): void;
  /** Sets what the ancestors carry from their children alone. */
  recount(): void;
}
