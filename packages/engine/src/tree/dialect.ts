import type { Limits, Membership, Release, Stats } from "@cgwarden/core";
import type { Cgroupfs } from "../kernel/cgroupfs.ts";
import type { CurrentText, Setting } from "../kernel/settings.ts";
import type { OldTree } from "../migration/old-tree.ts";
import type { Layout, Location } from "./layout.ts";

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
  readonly oldTree: OldTree;
  /** The limits that count only if a group's ancestors carry them too. */
  readonly protections: readonly Protection[];
  /** Present where a cgroup must be told that it is to have children. */
  readonly nesting?: Nesting;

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
  settings(location: Location, limits: Limits, present: CurrentText): Setting[];
  /** Everything but cpusets and devices. */
  readLimits(location: Location): Limits;

  path(location: Location): string;
  /** Where the group has a controller's files, if it has them. */
  directoryOf(location: Location, controller: string): string | undefined;
  membership(location: Location): Membership;
  /** The group's path below the mount point, if a runtime that uses it in every hierarchy ends up under our limits. */
  runtimePath(location: Location): string | undefined;
  /** Where such a runtime makes the group's directory in the hierarchies that we do not use. */
  runtimeLeftovers(name: string): string[];
  /** Whether every directory is there, and every process in all of them. Called often, so it reads little. */
  isIntact(location: Location): boolean;
  stats(location: Location): Stats;
  oomKills(location: Location): number | undefined;
  /** Calls `listener` when the count of OOM kills may have risen. */
  watchOomKills(location: Location, listener: () => void): Release;
}

export interface DeviceControl {
  /** `known` is what this process last set, which v1 cannot always read back. */
  set(location: Location, wanted: Devices, known: Devices | undefined): void | Promise<void>;
  /** Describes what is in force, if that is not `wanted`. */
  difference(location: Location, wanted: Devices, known: Devices | undefined): string | undefined;
  read(location: Location): Devices | undefined;
  close(): void;
}

export interface Lifecycle {
  isPopulated(location: Location): boolean;
  /** Calls `listener` when the group may have become empty. Absent where the kernel has no such notice. */
  watchPopulated?(location: Location, listener: () => void): Release;
  /** A value that changes whenever a process runs in the group. */
  activity(location: Location): string | undefined;
  isFrozen(location: Location): boolean;
  freeze(location: Location): Promise<void>;
  thaw(location: Location): void;
  /** One round of SIGKILL for the whole subtree. The caller waits and repeats. */
  signalAll(location: Location): void | Promise<void>;
}

export interface Nesting {
  open(location: Location): void;
  /** Lets it take processes again. */
  close(location: Location): void;
}

export interface Protection {
  readonly limit: "lowBytes" | "minBytes";
  of(location: Location): number;
  /** Adds `bytes`, which may be negative, to what the group's ancestors carry. */
  carry(location: Location, bytes: number): void;
  /** Sets what the ancestors carry from their children alone. */
  recount(): void;
}
