import {
  type Hierarchy,
  type InspectedCgroup,
  type InspectTarget,
  KernelError,
  type KernelPorts,
  type Limits,
  type Stats,
} from "@cgwarden/core";
import { errnoOf } from "@cgwarden/core/util";
import { Cgroupfs, kernelError } from "../kernel/cgroupfs.ts";
import type { ReaderOf, ReadFile } from "../kernel/features.ts";
import { readNamedFile } from "../kernel/other-files.ts";
import type { CpusetFiles } from "../tree/dialect.ts";
import { effectiveOf } from "./effective.ts";
import { type Branch, locate } from "./locate.ts";

/** How one version's cgroups are read. */
export interface Reading {
  readonly version: 1 | 2;
  /** The one that names a cgroup is first. */
  readonly mounts: readonly Hierarchy[];
  readonly cpuset: CpusetFiles;
  limits(readerOf: ReaderOf): Limits;
  stats(readerOf: ReaderOf): Stats;
}

/** The file is not in this cgroup, is switched off, or is only root's to read. */
const ABSENT = ["ENOENT", "ENODEV", "EOPNOTSUPP", "ENOTSUP", "EACCES"];

export function inspect(ports: KernelPorts, reading: Reading, target: InspectTarget): InspectedCgroup {
  const fs = new Cgroupfs(ports);
  const nameOf = ({ controllers }: Hierarchy): string => (reading.version === 2 ? "" : (controllers[0] as string));
  return new Inspected(fs, reading, locate(fs, reading.mounts, target, nameOf));
}

const directoryOf = ({ mount, path }: Branch): string => mount.mountPoint + path;

class Inspected implements InspectedCgroup {
  readonly version: 1 | 2;
  readonly path: string;
  readonly #fs: Cgroupfs;
  readonly #reading: Reading;
  readonly #branches: readonly Branch[];

  constructor(fs: Cgroupfs, reading: Reading, branches: readonly Branch[]) {
    this.version = reading.version;
    this.path = branches[0]?.path || "/";
    this.#fs = fs;
    this.#reading = reading;
    this.#branches = branches;
  }

  async limits(): Promise<Limits> {
    const { cpus, mems } = this.#reading.cpuset;
    return this.#read((readerOf) => {
      const [ownCpus, ownMems] = [cpus, mems].map((file) => readerOf("cpuset")?.(file));
      return {
        ...this.#reading.limits(readerOf),
        ...(ownCpus !== undefined && { cpuset: { cpus: ownCpus, mems: ownMems } }),
      };
    });
  }

  async effectiveLimits(): Promise<Limits> {
    const { effectiveCpus, effectiveMems } = this.#reading.cpuset;
    const lineage = this.#lineage().map((level) =>
      level.#read((readerOf) => {
        const [cpus, mems] = [effectiveCpus, effectiveMems].map((file) => readerOf("cpuset")?.(file));
        return { ...this.#reading.limits(readerOf), cpuset: { cpus, mems } };
      }),
    );
    const cpuset = lineage.find((level) => level.cpuset.cpus)?.cpuset;
    return { ...effectiveOf(lineage), ...(cpuset && { cpuset }) };
  }

  #lineage(): Inspected[] {
    const above = this.#branches.flatMap(({ mount, path }) =>
      path ? { mount, path: path.slice(0, path.lastIndexOf("/")) } : [],
    );
    return above.length > 0 ? [this, ...new Inspected(this.#fs, this.#reading, above).#lineage()] : [this];
  }

  async stats(): Promise<Stats> {
    return this.#read(this.#reading.stats);
  }

  async children(): Promise<InspectedCgroup[]> {
    const byName = new Map<string, Branch[]>();
    for (const branch of this.#namesakes()) {
      for (const name of this.#fs.children(directoryOf(branch))) {
        const child = { mount: branch.mount, path: `${branch.path}/${name}` };
        if (!byName.get(name)?.push(child)) byName.set(name, [child]);
      }
    }
    this.#checkPresent();
    return [...byName.keys()]
      .sort()
      .map((name) => new Inspected(this.#fs, this.#reading, byName.get(name) as Branch[]));
  }

  async processes(): Promise<number[]> {
    const pids = this.#fs.processes(this.#namesakes().map(directoryOf));
    this.#checkPresent();
    return pids;
  }

  async readFile(name: string): Promise<string> {
    this.#checkPresent();
    return readNamedFile(this.#fs, name, (controller) => this.#directoryFor(controller));
  }

  /** On v1 a process may be at the root of one hierarchy, whose other cgroups are nothing to do with it. */
  #namesakes(): Branch[] {
    return this.#branches.filter(({ path }) => (path || "/") === this.path);
  }

  #directoryFor(controller: string): string | undefined {
    const isCore = this.version === 2 || controller === "cgroup";
    for (const branch of this.#branches)
      if (isCore || branch.mount.controllers.includes(controller)) return directoryOf(branch);
    return undefined;
  }

  /** A file that is missing means a missing feature only if the cgroup is still there afterwards. */
  #read<T>(parse: (readerOf: ReaderOf) => T): T {
    let hasMissed = false;
    const readIn = (directory: string, file: string): string | undefined => {
      try {
        return this.#fs.ports.files.read(`${directory}/${file}`).trim();
      } catch (error) {
        if (!ABSENT.includes(errnoOf(error) ?? "")) throw kernelError("read", `${directory}/${file}`, error);
        hasMissed = true;
        return undefined;
      }
    };
    const readerOf = (controller: string): ReadFile | undefined => {
      const directory = this.#directoryFor(controller);
      return directory === undefined ? directory : (file) => readIn(directory, file);
    };
    const unified = this.version === 2 ? readerOf("cgroup") : undefined;
    const enabled = unified && ` cgroup ${unified("cgroup.controllers")} `;
    const result = parse(enabled ? (name) => (enabled.includes(` ${name} `) ? unified : undefined) : readerOf);
    if (hasMissed) this.#checkPresent();
    return result;
  }

  #checkPresent(): void {
    const path = this.#branches.map(directoryOf).find((directory) => !this.#fs.exists(`${directory}/cgroup.procs`));
    if (path !== undefined)
      throw new KernelError({ operation: "read", path, code: "ENOENT", hint: "the cgroup has been removed" });
  }
}
