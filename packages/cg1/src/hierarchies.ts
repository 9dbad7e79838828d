import { type BackendOptions, type Hierarchy, UnfitHostError } from "@cgwarden/core";
import {
  type Cgroupfs,
  type CpusetFiles,
  explainAbsence,
  type Location,
  notAskedFor,
  OPTIONAL_CONTROLLERS,
  type ParentPath,
} from "@cgwarden/engine";

/** The freezer is first, as the place for locks and process lists: systemd leaves that hierarchy alone. */
const CONTROLLERS = ["freezer", "memory", "cpu", "cpuacct", "pids", "devices", "blkio", "hugetlb", "cpuset"] as const;

interface Branch {
  readonly mount: Hierarchy;
  /** From the first cgroup that we may have to make down to the parent. */
  readonly chain: readonly string[];
  readonly parent: string;
}

/** The parent in each mounted hierarchy that we use and may write to. */
export class Hierarchies {
  /** The parents in the hierarchies without cpusets. */
  readonly plainParents: readonly string[];
  readonly cpuset: (Branch & { readonly files: CpusetFiles; readonly isAlone: boolean }) | undefined;
  readonly branches: readonly Branch[];
  /** The parent's path below the mount point, if that is the same in every hierarchy. */
  readonly commonPath: string | undefined;
  /** Of the hierarchies that we do not use. */
  readonly otherMounts: readonly string[];
  readonly #byController = new Map<string, Branch>();
  readonly #missing = new Map<string, string>();

  constructor(fs: Cgroupfs, { host, controllers: asked = [] }: BackendOptions, path: ParentPath) {
    const branches = new Map<Hierarchy, Branch | UnfitHostError>();
    for (const controller of OPTIONAL_CONTROLLERS)
      if (!asked.includes(controller)) this.#missing.set(controller, notAskedFor(controller));
    for (const controller of [...CONTROLLERS, ...asked]) {
      const mount = host.hierarchies.find(({ controllers }) => controllers.includes(controller));
      const branch = mount && (branches.get(mount) ?? findBranch(fs, mount, path));
      if (mount && branch) branches.set(mount, branch);
      if (branch === undefined) this.#missing.set(controller, explainAbsence(host, controller, 1));
      else if (branch instanceof UnfitHostError) this.#missing.set(controller, branch.message);
      else this.#byController.set(controller, branch);
    }
    this.branches = [...new Set(this.#byController.values())];
    if (this.branches.length === 0) {
      const remedy = "mount them, as in: mount -t cgroup -o memory none /sys/fs/cgroup/memory";
      throw [...branches.values()][0] ?? new UnfitHostError("no-mount", "no cgroup v1 controller is mounted", remedy);
    }
    const paths = new Set(this.branches.map(({ mount, parent }) => parent.slice(mount.mountPoint.length)));
    this.commonPath = paths.size === 1 ? [...paths][0] : undefined;
    const unused = [...host.hierarchies, host.unified].flatMap((it) => (it && !branches.has(it) ? it.mountPoint : []));
    this.otherMounts = [...unused, ...(host.namedMounts ?? [])];
    const cpuset = this.#byController.get("cpuset");
    this.plainParents = this.branches.filter((branch) => branch !== cpuset).map(({ parent }) => parent);
    const sharers = [...this.#byController.values()].filter((branch) => branch === cpuset).length;
    this.cpuset = cpuset && {
      ...cpuset,
      files: cpusetFiles(cpuset.mount),
      isAlone: sharers === 1 && this.branches.length > 1,
    };
  }

  whyMissing(controller: string): string | undefined {
    return this.#missing.get(controller);
  }

  parentOf(controller: string): string | undefined {
    return this.#byController.get(controller)?.parent;
  }

  /** Whether the text of /proc/PID/cgroup puts the process in each of `directories`. */
  showsAll(whereabouts: string, directories: readonly string[]): boolean {
    const lines = whereabouts.split("\n");
    return this.branches.every(({ mount, parent }) => {
      const directory = directories.find((it) => it.startsWith(`${parent}/`)) ?? parent;
      const line = lines.find((it) =>
        it
          .split(":", 2)[1]
          ?.split(",")
          .includes(mount.controllers[0] as string),
      );
      return line?.endsWith(directory.slice(mount.mountPoint.length));
    });
  }

  /** A group's directory for one controller, if the host has it. */
  directory(location: Location, controller: string): string | undefined {
    const parent = this.parentOf(controller);
    if (parent === undefined) return undefined;
    if (parent === this.cpuset?.parent) return location.placed;
    return location.name ? `${parent}/${location.name}` : parent;
  }
}

export function cpusetFiles(mount: Hierarchy | undefined): CpusetFiles {
  const prefix = mount?.noPrefix ? "" : "cpuset.";
  // On v1 a set is never wider than its parent's, so what is written is what is in effect.
  return {
    cpus: `${prefix}cpus`,
    mems: `${prefix}mems`,
    effectiveCpus: `${prefix}cpus`,
    effectiveMems: `${prefix}mems`,
  };
}

function findBranch(fs: Cgroupfs, mount: Hierarchy, { from, segments }: ParentPath): Branch | UnfitHostError {
  if (mount.readOnly) {
    const remedy = "mount it read-write; a container needs writable cgroup mounts, as --privileged gives";
    return new UnfitHostError("read-only", `the cgroup mount at ${mount.mountPoint} is read-only`, remedy);
  }
  const bases = {
    mount: [mount.mountPoint],
    own: [mount.ownDirectory],
    either: [mount.mountPoint, mount.ownDirectory],
  };
  for (const base of bases[from]) {
    if (base === undefined) continue;
    const chain = segments.map((_, depth) => [base, ...segments.slice(0, depth + 1)].join("/"));
    const deepest = chain.findLast((directory) => fs.exists(directory)) ?? base;
    if (fs.ports.files.isWritable(deepest)) return { mount, chain, parent: chain.at(-1) as string };
  }
  const problem = `user ${fs.ports.processes.ownUid} may not manage ${[mount.mountPoint, ...segments].join("/")}`;
  return new UnfitHostError("permission", problem, "run as root: systemd delegates to other users only on cgroup v2");
}
