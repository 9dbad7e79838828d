/**
 * The cgroup mounts that this process can see. It is all that a backend is told: optional features (`cgroup.kill`,
 * swap accounting) it finds by looking at the files of its own parent, since a root cgroup lacks them.
 */
export interface CgroupHost {
  readonly unified?: Hierarchy | undefined;
  /** One entry for each v1 hierarchy that has a controller. */
  readonly hierarchies: readonly Hierarchy[];
  /** The mount points of the v1 hierarchies that have only a name, such as systemd's. */
  readonly namedMounts?: readonly string[] | undefined;
  /** Why controllers are absent, where that is known. A backend quotes it when it refuses. */
  readonly missingControllers?: readonly {
    readonly controller: string;
    readonly problem: string;
    readonly remedy: string;
  }[];
}

export interface Hierarchy {
  readonly mountPoint: string;
  /** On v1, the controllers mounted together here; on v2, `cgroup.controllers` at the mount point. */
  readonly controllers: readonly string[];
  /** The cgroup that shows at the mount point, if that is not the root. */
  readonly root?: string | undefined;
  readonly readOnly: boolean;
  /** A v1 cpuset whose files are `cpus` and `mems`. */
  readonly noPrefix?: boolean | undefined;
  /** The directory of this process's own cgroup, if the mount shows it. */
  readonly ownDirectory?: string | undefined;
}
