import type { BackendOptions, Limits, Membership, Release, Stats } from "@cgwarden/core";
import {
  Cgroupfs,
  type CpusetFiles,
  type CurrentText,
  controllerOf,
  cpuExtrasRefusal,
  type Dialect,
  Features,
  fieldOf,
  hostHasSwap,
  hugetlbRefusal,
  hugetlbSettings,
  IDLE_FILE,
  Layout,
  type Location,
  otherRefusal,
  type ParentPath,
  pidsSettings,
  type ReaderOf,
  requireControllers,
  type Setting,
  withCpuExtras,
} from "@cgwarden/engine";
import { BLKIO_FILES, blkioRefusal, blkioSettings } from "./controllers/blkio.ts";
import { BURST_FILE, cpuSettings } from "./controllers/cpu.ts";
import { DeviceFiles } from "./controllers/devices.ts";
import { memoryRefusal, memorySettings, SWAP_FILE, type SwapSupport, watchOom } from "./controllers/memory.ts";
import { Hierarchies } from "./hierarchies.ts";
import { V1Lifecycle } from "./lifecycle.ts";
import { directoryNames } from "./names.ts";
import { OldV1Tree } from "./old-nomad.ts";
import { hugetlbFile, readLimits, readStats } from "./reading.ts";
import { findNeeds, meetNeeds } from "./set-up.ts";

const REQUIRED = ["cpu", "memory", "freezer"];

export class V1Dialect implements Dialect {
  readonly fs: Cgroupfs;
  readonly layout: Layout;
  readonly cpuset: CpusetFiles | undefined;
  readonly devices: DeviceFiles;
  readonly lifecycle: V1Lifecycle;
  readonly oldTree: OldV1Tree;
  readonly protections = [];
  readonly #hierarchies: Hierarchies;
  readonly #features: Features;

  constructor(options: BackendOptions, path: ParentPath) {
    const { ports, bestEffort } = options;
    const fs = new Cgroupfs(ports);
    const hierarchies = new Hierarchies(fs, options, path);
    requireControllers(bestEffort ? [] : REQUIRED, (controller) => hierarchies.whyMissing(controller));
    const { plainParents, cpuset } = hierarchies;
    this.fs = fs;
    this.layout = new Layout(fs, {
      version: 1,
      names: directoryNames((name) => fs.exists(`${this.layout.adopted}/${name}`)),
      plainParents,
      splitParent: cpuset?.parent,
      pooled: cpuset?.isAlone ?? false,
    });
    this.oldTree = new OldV1Tree(fs, this.layout);
    this.cpuset = cpuset?.files;
    this.lifecycle = new V1Lifecycle(fs, hierarchies);
    this.devices = new DeviceFiles(fs, this.lifecycle, (location) => hierarchies.directory(location, "devices"));
    this.#hierarchies = hierarchies;
    this.#features = new Features(fs, (file) => hierarchies.parentOf(file.slice(0, file.indexOf("."))));
  }

  createParent(): void {
    const branch = this.#hierarchies.branches.find(({ parent }) => parent === this.layout.lockDirectory);
    for (const directory of branch?.chain ?? []) this.fs.createIfMissing(directory);
  }

  isPrepared(): boolean {
    return findNeeds(this.fs, this.#hierarchies, this.layout).next().done === true;
  }

  async prepare(): Promise<void> {
    meetNeeds(this.fs, findNeeds(this.fs, this.#hierarchies, this.layout));
  }

  probe(): void {
    this.#features.learn([SWAP_FILE, "cpu.cfs_quota_us", BURST_FILE, IDLE_FILE, ...BLKIO_FILES], hugetlbFile);
  }

  get #swap(): SwapSupport {
    return { isAccounted: this.#features.has(SWAP_FILE), exists: () => hostHasSwap(this.fs) };
  }

  refusal(path: string, limits: Limits): string | undefined {
    const controller = controllerOf(path, limits);
    if (controller === undefined) return undefined;
    const missing = this.#hierarchies.whyMissing(controller === "io" ? "blkio" : controller);
    if (missing) return missing;
    const { has } = this.#features;
    if (/^(files|rdma|misc)\./.test(path)) return otherRefusal(path, has, this.#readerOf(this.layout.top));
    switch (controller) {
      case "cpu":
        if (path === "cpu.burstMicros" || path === "cpu.idle") return cpuExtrasRefusal(path, has, BURST_FILE);
        return path === "cpu.weight" || has("cpu.cfs_quota_us")
          ? undefined
          : "this kernel was built without CONFIG_CFS_BANDWIDTH";
      case "memory":
        return memoryRefusal(path, limits.memory ?? {}, this.#swap);
      case "io":
        return blkioRefusal(path, limits.io ?? {}, has);
      case "devices":
        return this.fs.ports.processes.ownUid === 0
          ? undefined
          : "device rules need root, even in a cgroup of one's own";
      default:
        return hugetlbRefusal(path, (size) => has(hugetlbFile(size)));
    }
  }

  settings(location: Location, { cpu, memory, pids, io, hugetlb }: Limits, present: CurrentText): Setting[] {
    // A section whose controller is missing got here only by naming no limit.
    const at = (controller: string): string => this.#hierarchies.directory(location, controller) as string;
    const settings: Setting[] = [];
    if (cpu)
      settings.push(...withCpuExtras(cpuSettings(at("cpu"), cpu, present), cpu, [at("cpu"), BURST_FILE], present));
    if (pids) settings.push(...pidsSettings(at("pids"), pids));
    if (io) settings.push(...blkioSettings(at("blkio"), io, this.#features.has));
    if (hugetlb) settings.push(...hugetlbSettings(hugetlb, (size) => `${at("hugetlb")}/${hugetlbFile(size)}`, "-1"));
    if (memory) settings.push(...memorySettings(at("memory"), memory, present, this.#swap));
    return settings;
  }

  #readerOf(location: Location): ReaderOf {
    return (controller) => {
      const directory = this.#hierarchies.directory(location, controller);
      return directory === undefined ? directory : this.#features.reader(directory);
    };
  }

  readLimits(location: Location): Limits {
    return readLimits(this.#readerOf(location));
  }

  directoryOf(location: Location, controller: string): string | undefined {
    return controller === "cgroup" ? this.path(location) : this.#hierarchies.directory(location, controller);
  }

  path(location: Location): string {
    return this.#hierarchies.directory(location, "memory") ?? (location.directories[0] as string);
  }

  /** The freezer comes last, so that a process which shows there is in all the others. */
  membership(location: Location): Membership & { version: 1 } {
    const own = this.layout.location(location.name, location.place).directories;
    const pool = this.layout.pooled && location.place === "pool" ? [this.layout.share] : [];
    return { version: 1, directories: [...pool, ...own.toReversed()] };
  }

  /** A controller that is mounted with cpuset has the group under `share` or `reserve`, where one path cannot lead. */
  runtimePath({ name }: Location): string | undefined {
    const { commonPath, cpuset } = this.#hierarchies;
    return commonPath === undefined || cpuset?.isAlone === false ? undefined : `${commonPath}/${name}`;
  }

  runtimeLeftovers(name: string): string[] {
    const { commonPath, otherMounts } = this.#hierarchies;
    const paths = commonPath === undefined ? [] : otherMounts.map((mount) => `${mount}${commonPath}/${name}`);
    return paths.filter((path) => this.fs.exists(path));
  }

  isIntact(location: Location): boolean {
    const { fs } = this;
    const { directories } = this.membership(location);
    const [pid] = fs.ownProcesses(directories.at(-1) as string);
    // One file says where a process is in every hierarchy, which also proves that the directories exist.
    const whereabouts = pid === undefined ? undefined : fs.readProcessFile(pid, "cgroup");
    if (whereabouts !== undefined && this.#hierarchies.showsAll(whereabouts, directories)) return true;
    if (!directories.every((directory) => fs.exists(directory))) return false;
    // It may only be exiting, or in a child cgroup.
    const isStray = (directory: string): boolean => !fs.processes([directory]).includes(pid as number);
    return pid === undefined || !directories.some(isStray) || isStray(directories.at(-1) as string);
  }

  stats(location: Location): Stats {
    return readStats(this.#readerOf(location));
  }

  oomKills(location: Location): number | undefined {
    const directory = this.#hierarchies.directory(location, "memory");
    return fieldOf(directory && this.fs.readIfPresent(`${directory}/memory.oom_control`), "oom_kill");
  }

  watchOomKills(location: Location, listener: () => void): Release {
    const directory = this.#hierarchies.directory(location, "memory");
    return directory === undefined ? () => undefined : watchOom(this.fs, directory, listener);
  }
}
