import type { Limits } from "./limits.ts";
import type { Stats } from "./stats.ts";

/** With neither, the caller's own cgroup. */
export interface InspectTarget {
  /** As in `/proc/<pid>/cgroup`, such as `/system.slice`; or a directory under the mount. */
  readonly path?: string | undefined;
  readonly pid?: number | undefined;
}

/** Anybody's cgroup, only to be read. Once it is gone, each call fails with ENOENT. */
export interface InspectedCgroup {
  readonly version: 1 | 2;
  /** Below the mount point. Where v1 has a process at several paths, the one for memory. */
  readonly path: string;
  /** Those set on it, devices aside. */
  limits(): Promise<Limits>;
  /** The tightest of each cap from it up to the root, and the cores that it really has. */
  effectiveLimits(): Promise<Limits>;
  stats(): Promise<Stats>;
  children(): Promise<InspectedCgroup[]>;
  /** In it and below it. */
  processes(): Promise<number[]>;
  /** The text of a control file, such as `memory.stat`. */
  readFile(name: string): Promise<string>;
}
