import type { Limits } from "./limits.ts";
import type { Release } from "./ports.ts";
import type { Stats } from "./stats.ts";

/** The groups under one parent cgroup. */
export interface CgroupBackend {
  readonly version: 1 | 2;
  /** As the caller named it, such as `nomad.slice`. */
  readonly parent: string;
  /** Makes a group and holds it. On failure nothing is left behind. */
  create(name: string, limits?: Limits): Promise<Cgroup>;
  /** Holds a group that exists already, changing nothing. Fails if another live owner holds it. */
  open(name: string): Promise<Cgroup | undefined>;
  list(): Promise<string[]>;
  /** The parts of `limits` that this host cannot enforce, which `create` and `update` would refuse. */
  unsupported(limits: Limits): UnsupportedLimit[];
  /** Who has which core, read from the tree. `undefined` without the cpuset controller. */
  cores(): Promise<CoreAssignment | undefined>;
  /** Removes the groups that are empty and that no live owner holds, and returns their names. */
  removeStale(): Promise<string[]>;
  /** The groups that still have processes but no live owner. */
  listAbandoned(): Promise<string[]>;
  /** Lets go of every group, leaving them and their processes as they are. */
  close(): Promise<void>;
}

export interface UnsupportedLimit {
  /** A path into `Limits`, such as `memory.highBytes` or `devices`. */
  readonly limit: string;
  readonly reason: string;
}

export interface CoreAssignment {
  readonly all: readonly number[];
  readonly shared: readonly number[];
  /** By group name. */
  readonly reserved: ReadonlyMap<string, readonly number[]>;
}

/** One cgroup and its descendants. Operations on it run one at a time, in call order. */
export interface Cgroup {
  readonly name: string;
  /** Its directory; on v1, the one in the memory hierarchy if there is one. */
  readonly path: string;
  readonly membership: Membership;
  /** Changes the fields that `limits` names, and no others. */
  update(limits: Limits): Promise<void>;
  /** The limits in force, read back from the kernel. */
  limits(): Promise<Limits>;
  /**
   * Puts back whatever differs from `limits`, the group itself included if someone removed it, and nothing else.
   * Returns what differed.
   */
  ensure(limits: Limits): Promise<Drift[]>;
  addProcess(pid: number): Promise<void>;
  processes(): Promise<number[]>;
  freeze(): Promise<void>;
  thaw(): Promise<void>;
  /** Kills every process, forking or frozen, and resolves once the group is empty. */
  kill(): Promise<void>;
  stats(): Promise<Stats>;
  /** The kernel's count of processes killed for memory, without the cost of `stats`. */
  oomKills(): Promise<number | undefined>;
  /**
   * Readies the group to hold a container, and returns the path that an OCI runtime takes as its parent, as in Docker's
   * `--cgroup-parent`. `undefined` where no one path names the group in every hierarchy. `destroy` removes what the
   * runtime leaves. On v1 the kernel counts an OOM kill only in the container's own cgroup, and `io` is not inherited.
   */
  containerParent?(): Promise<string | undefined>;
  readonly children?: ChildCgroups<Cgroup & AsyncDisposable>;
  on(event: "oomKill" | "empty", listener: () => void): Release;
  /** Calls `listener` when the group has stalled for so long, at most once in a window. */
  onPressure?(trigger: PressureTrigger, listener: () => void): Release;
  /** Kills, removes the group and frees its cores. A group that is gone already is no error. */
  destroy(): Promise<void>;
}

/** The groups inside a group, which share its limits and cores. A group has either processes or children. */
export interface ChildCgroups<Child extends Cgroup> {
  /** Refuses a limit above the parent's. On failure nothing is left behind. */
  create(name: string, limits?: Limits): Promise<Child>;
  open(name: string): Promise<Child | undefined>;
  list(): Promise<string[]>;
}

export interface PressureTrigger {
  readonly resource: "cpu" | "memory" | "io";
  readonly stallMs: number;
  /** From 500 to 10000. Without root, a multiple of 2000. */
  readonly windowMs: number;
  /** Whether some of its processes must stall, which is the default, or all at once. */
  readonly kind?: "some" | "full" | undefined;
}

/** How a new process gets into a group before it runs any of its own code. Plain data, so it can cross a socket. */
export type Membership =
  | { readonly version: 2; readonly directory: string }
  | { readonly version: 1; readonly directories: readonly string[] };

export interface Drift {
  /** A path into `Limits`, or `cgroup` for the group itself. */
  readonly limit: string;
  readonly found: string;
  readonly restored: string;
}
