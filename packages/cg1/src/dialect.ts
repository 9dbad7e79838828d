import type { BackendOptions, Limits, Membership, Release, Stats } from "@cgwarden/core";
import {
  Cgroupfs,
  type CpusetFiles,
  controllerOf,
  type Dialect,
  defined,
  Features,
  fieldOf,
  hostHasSwap,
  hugetlbRefusal,
  hugetlbSettings,
  Layout,
  numberOf,
  type ParentPath,
  type Present,
  pidsSettings,
  type ReadFile,
  readHugetlbLimits,
  readPidsLimits,
  requireControllers,
  type Setting,
  type Site,
} from "@cgwarden/core/internal";
import { BLKIO_FILES, blkioRefusal, blkioSettings, readBlkioLimits, readBlkioStats } from "./controllers/blkio.ts";
import { cpuSettings, readCpuLimits, readCpuStats } from "./controllers/cpu.ts";
import { DeviceFiles } from "./controllers/devices.ts";
import {
  memoryRefusal,
  memorySettings,
  readMemoryLimits,
  readMemoryStats,
  SWAP_FILE,
  type SwapSupport,
  watchOom,
} from "./controllers/memory.ts";
import { type Controller, Hierarchies } from "./hierarchies.ts";
import { V1Lifecycle } from "./lifecycle.ts";
import { findNeeds, meetNeeds } from "./set-up.ts";

const REQUIRED = ["cpu", "memory", "freezer"];
const hugetlbFile = (size: string): string => `hugetlb.${size}.limit_in_bytes`;

export class V1Dialect implements Dialect {
  readonly fs: Cgroupfs;
  readonly layout: Layout;
  readonly cpuset: CpusetFiles | undefined;
  readonly devices: DeviceFiles;
  readonly lifecycle: V1Lifecycle;
  readonly #hierarchies: Hierarchies;
  readonly #features: Features;

  constructor({ ports, host, bestEffort }: BackendOptions, path: ParentPath) {
    const fs = new Cgroupfs(ports);
    const hierarchies = new Hierarchies(fs, host, path);
    requireControllers(bestEffort ? [] : REQUIRED, (controller) => hierarchies.whyMissing(controller));
    const { plainParents, cpuset } = hierarchies;
    this.fs = fs;
    this.layout = new Layout(fs, {
      version: 1,
      plainParents,
      splitParent: cpuset?.parent,
      pooled: cpuset?.isAlone ?? false,
    });
    this.cpuset = cpuset?.files;
    this.lifecycle = new V1Lifecycle(fs, hierarchies);
    this.devices = new DeviceFiles(fs, this.lifecycle, (site) => hierarchies.directory(site, "devices"));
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
    this.#features.learn([SWAP_FILE, "cpu.cfs_quota_us", ...BLKIO_FILES], hugetlbFile);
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
    switch (controller) {
      case "cpu":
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

  settings(site: Site, { cpu, memory, pids, io, hugetlb }: Limits, present: Present): Setting[] {
    // A section whose controller is missing got here only by naming no limit.
    const at = (controller: Controller): string => this.#hierarchies.directory(site, controller) as string;
    const settings: Setting[] = [];
    if (cpu) settings.push(...cpuSettings(at("cpu"), cpu, present));
    if (pids) settings.push(...pidsSettings(at("pids"), pids));
    if (io) settings.push(...blkioSettings(at("blkio"), io, this.#features.has));
    if (hugetlb) settings.push(...hugetlbSettings(hugetlb, (size) => `${at("hugetlb")}/${hugetlbFile(size)}`, "-1"));
    if (memory) settings.push(...memorySettings(at("memory"), memory, present, this.#swap));
    return settings;
  }

  #reader(site: Site, controller: Controller): ReadFile {
    return this.#features.reader(this.#hierarchies.directory(site, controller));
  }

  #section<T>(site: Site, controller: Controller, parse: (read: ReadFile) => T): T | undefined {
    return this.#hierarchies.whyMissing(controller) ? undefined : parse(this.#reader(site, controller));
  }

  readLimits(site: Site): Limits {
    return defined({
      cpu: this.#section(site, "cpu", readCpuLimits),
      memory: this.#section(site, "memory", readMemoryLimits),
      pids: this.#section(site, "pids", readPidsLimits),
      io: this.#section(site, "blkio", readBlkioLimits),
      hugetlb: this.#section(site, "hugetlb", (read) => readHugetlbLimits((size) => read(hugetlbFile(size)))),
    });
  }

  path(site: Site): string {
    return this.#hierarchies.directory(site, "memory") ?? (site.directories[0] as string);
  }

  /** The freezer comes last, so that a process which shows there is in all the others. */
  membership(site: Site): Membership & { version: 1 } {
    const own = this.layout.site(site.name, site.place).directories;
    const pool = this.layout.pooled && site.place === "pool" ? [this.layout.share] : [];
    return { version: 1, directories: [...pool, ...own.toReversed()] };
  }

  /** A controller that is mounted with cpuset has the group under `share` or `reserve`, where one path cannot lead. */
  runtimePath({ name }: Site): string | undefined {
    const { commonPath, cpuset } = this.#hierarchies;
    return commonPath === undefined || cpuset?.isAlone === false ? undefined : `${commonPath}/${name}`;
  }

  runtimeLeftovers(name: string): string[] {
    const { commonPath, otherMounts } = this.#hierarchies;
    const paths = commonPath === undefined ? [] : otherMounts.map((mount) => `${mount}${commonPath}/${name}`);
    return paths.filter((path) => this.fs.exists(path));
  }

  isIntact(site: Site): boolean {
    const { fs } = this;
    const { directories } = this.membership(site);
    const [pid] = fs.ownProcesses(directories.at(-1) as string);
    // One file says where a process is in every hierarchy, which also proves that the directories exist.
    const whereabouts = pid === undefined ? undefined : fs.readProcessFile(pid, "cgroup");
    if (whereabouts !== undefined && this.#hierarchies.showsAll(whereabouts, directories)) return true;
    if (!directories.every((directory) => fs.exists(directory))) return false;
    // It may only be exiting, or in a child cgroup.
    const isStray = (directory: string): boolean => !fs.processes([directory]).includes(pid as number);
    return pid === undefined || !directories.some(isStray) || isStray(directories.at(-1) as string);
  }

  stats(site: Site): Stats {
    const cpu = readCpuStats(this.#reader(site, "cpu"), this.#reader(site, "cpuacct"));
    const pids = numberOf(this.#reader(site, "pids")("pids.current"));
    return defined({
      cpu: cpu.usageMicros === undefined && cpu.periods === undefined ? undefined : cpu,
      memory: this.#section(site, "memory", readMemoryStats),
      pids: pids === undefined ? pids : { current: pids },
      io: this.#section(site, "blkio", readBlkioStats),
    });
  }

  oomKills(site: Site): number | undefined {
    const directory = this.#hierarchies.directory(site, "memory");
    return fieldOf(directory && this.fs.readIfPresent(`${directory}/memory.oom_control`), "oom_kill");
  }

  watchOomKills(site: Site, listener: () => void): Release {
    const directory = this.#hierarchies.directory(site, "memory");
    return directory === undefined ? () => undefined : watchOom(this.fs, directory, listener);
  }
}
