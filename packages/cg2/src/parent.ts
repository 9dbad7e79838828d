import type { BackendOptions } from "@cgwarden/core";
import { type CgroupHost, type Hierarchy, KernelError, UnfitHostError } from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import { type Cgroupfs, explainAbsence, notAskedFor, OPTIONAL_CONTROLLERS, type ParentPath } from "@cgwarden/engine";
import { SUPERVISOR } from "./names.ts";

const CONTROLLERS = ["cpuset", "cpu", "io", "memory", "hugetlb", "pids", "rdma", "misc"];
/** Where the processes of a delegated cgroup go, since one that passes controllers down may have none. */
const LEAF = "cgwarden.scope";

const words = (text: string | undefined): string[] => (text ? text.split(" ") : []);

/** The cgroups from the topmost that we may change down to the parent, and the controllers that can reach it. */
export class Parent {
  readonly directory: string;
  readonly #fs: Cgroupfs;
  /** From the top down, the parent last. */
  readonly #chain: readonly string[];
  readonly #missing = new Map<string, string>();

  constructor(fs: Cgroupfs, mount: Hierarchy, path: ParentPath, { host, controllers = [] }: BackendOptions) {
    const base = chooseBase(fs, mount, path);
    this.#fs = fs;
    this.#chain = [base, ...path.segments.map((_, depth) => [base, ...path.segments.slice(0, depth + 1)].join("/"))];
    this.directory = this.#chain.at(-1) as string;
    this.#findMissing(mount, host);
    for (const controller of OPTIONAL_CONTROLLERS) {
      if (!CONTROLLERS.includes(controller)) this.#missing.set(controller, `only cgroup v1 has ${controller}`);
      else if (!controllers.includes(controller) && !this.#missing.has(controller))
        this.#missing.set(controller, notAskedFor(controller));
    }
  }

  get controllers(): string[] {
    return CONTROLLERS.filter((controller) => !this.#missing.has(controller));
  }

  whyMissing(controller: string): string | undefined {
    return this.#missing.get(controller);
  }

  #findMissing(mount: Hierarchy, host: CgroupHost): void {
    const fs = this.#fs;
    const base = this.#chain[0] as string;
    const offered = words(fs.read(`${base}/cgroup.controllers`));
    const notPassedDown = (controller: string, directory: string): string =>
      `the ${controller} controller is not delegated to ${directory}; add it to Delegate= in the unit that owns it, or to the container's cgroup`;
    for (const controller of CONTROLLERS.filter((name) => !offered.includes(name))) {
      const reason = mount.controllers.includes(controller)
        ? notPassedDown(controller, base)
        : explainAbsence(host, controller, 2);
      this.#missing.set(controller, reason);
    }
    for (const directory of this.#chain) {
      const control = `${directory}/cgroup.subtree_control`;
      if (!fs.exists(directory) || fs.ports.files.isWritable(control)) continue;
      for (const controller of this.#disabledIn(directory))
        this.#missing.set(controller, notPassedDown(controller, this.directory));
    }
  }

  create(): void {
    for (const directory of this.#chain.slice(1)) this.#fs.createIfMissing(directory);
  }

  /** The kernel lets a cgroup enable a controller only if all above it do, so one look at each folder is enough. */
  reaches(folders: readonly string[]): boolean {
    return folders.every((folder) => this.#fs.exists(folder) && this.#disabledIn(folder).length === 0);
  }

  /** Makes `folders` in the parent, and passes every controller that can be had down to their children. */
  async passDown(folders: readonly string[]): Promise<void> {
    for (const directory of [...this.#chain, ...folders]) {
      this.#fs.createIfMissing(directory);
      const disabled = this.#disabledIn(directory);
      if (disabled.length === 0) continue;
      await this.#vacate(directory, folders);
      this.#enable(directory, disabled);
    }
  }

  #disabledIn(directory: string): string[] {
    const enabled = words(this.#fs.readIfPresent(`${directory}/cgroup.subtree_control`));
    return this.controllers.filter((controller) => !enabled.includes(controller));
  }

  /** With processes in it, enabling memory would fail, and enabling only cpu would quietly make it threaded. */
  async #vacate(directory: string, folders: readonly string[]): Promise<void> {
    const fs = this.#fs;
    const processes = fs.exists(`${directory}/cgroup.events`) ? fs.ownProcesses(directory) : [];
    if (processes.length === 0) return;
    const isOurs = directory === this.directory || folders.includes(directory);
    if (isOurs && !processes.includes(fs.ports.processes.ownPid)) {
      const hint = `a parent can have no process of its own, but it has ${fs.describeProcesses(processes)}; name a child of it`;
      throw new KernelError({ operation: "enable controllers in", path: directory, code: "EBUSY", hint });
    }
    const leaf = `${directory}/${isOurs ? SUPERVISOR : LEAF}`;
    fs.createIfMissing(leaf);
    await fs.moveProcesses(() => fs.ownProcesses(directory), leaf);
  }

  #enable(directory: string, controllers: readonly string[]): void {
    try {
      this.#fs.write(`${directory}/cgroup.subtree_control`, controllers.map((name) => `+${name}`).join(" "));
    } catch (error) {
      if (errnoOf(error) !== "EINVAL" && errnoOf(error) !== "EPERM") throw error;
      // The write is all or nothing, so find the one that is refused and go on with the rest.
      if (controllers.length > 1) for (const controller of controllers) this.#enable(directory, [controller]);
      else this.#missing.set(controllers[0] as string, (error as Error).message);
    }
  }
}

function chooseBase(fs: Cgroupfs, mount: Hierarchy, { from, segments }: ParentPath): string {
  if (mount.readOnly) {
    const remedy = "mount it read-write; in a container, give it a cgroup namespace with a writable cgroup mount";
    throw new UnfitHostError("read-only", `the cgroup mount at ${mount.mountPoint} is read-only`, remedy);
  }
  const own = mount.ownDirectory?.endsWith(`/${LEAF}`)
    ? mount.ownDirectory.slice(0, -LEAF.length - 1)
    : mount.ownDirectory;
  const bases = { mount: [mount.mountPoint], own: [own], either: [mount.mountPoint, own] }[from];
  const base = bases.find((directory) => directory !== undefined && canBuildAt(fs, directory, segments));
  if (base !== undefined) return base;
  const places = [...new Set(bases)].flatMap((directory) => (directory ? [directory, ...segments].join("/") : []));
  throw new UnfitHostError(
    "permission",
    `user ${fs.ports.processes.ownUid} may not manage ${places.join(" or ") || "its own cgroup, which the mount does not show"}`,
    "run as root, or in a delegated cgroup: systemd-run --user --scope -p Delegate=yes COMMAND",
  );
}

/** Whether the deepest cgroup that exists on the way is ours to add to. */
function canBuildAt(fs: Cgroupfs, base: string, segments: readonly string[]): boolean {
  let deepest = base;
  for (const segment of segments) {
    if (!fs.exists(`${deepest}/${segment}`)) break;
    deepest += `/${segment}`;
  }
  return fs.ports.files.isWritable(deepest) && fs.ports.files.isWritable(`${deepest}/cgroup.procs`);
}
