import {
  type BackendOptions,
  type Limits,
  type Membership,
  type Release,
  type Stats,
  UnfitHostError,
} from "@cgwarden/core";
import { defined } from "@cgwarden/core/util";
import type { OldTree } from "@cgwarden/engine";
import {
  Cgroupfs,
  type CpusetFiles,
  type CurrentText,
  controllerOf,
  type Dialect,
  Features,
  fieldOf,
  hostHasSwap,
  hugetlbRefusal,
  hugetlbSettings,
  Layout,
  type Location,
  NO_SWAP_ACCOUNTING,
  numberOf,
  type ParentPath,
  type Protection,
  pidsSettings,
  type ReadFile,
  readHugetlbLimits,
  readPidsLimits,
  requireControllers,
  type Setting,
} from "@cgwarden/engine";
import { cpuSettings, parseCpuLimits, parseCpuStats } from "./controllers/cpu.ts";
import { DevicePrograms } from "./controllers/devices.ts";
import { IO_WEIGHT_FILES, ioSettings, parseIoStats, readIoLimits } from "./controllers/io.ts";
import { memoryProtection, memorySettings, readMemoryLimits, readMemoryStats } from "./controllers/memory.ts";
import { parsePressure } from "./controllers/pressure.ts";
import { V2Lifecycle } from "./lifecycle.ts";
import { directoryNames } from "./names.ts";
import { oldV2Tree } from "./old-nomad.ts";
import { Parent } from "./parent.ts";

const REQUIRED = ["cpu", "memory"];
const CPUSET: CpusetFiles = {
  cpus: "cpuset.cpus",
  mems: "cpuset.mems",
  effectiveCpus: "cpuset.cpus.effective",
  effectiveMems: "cpuset.mems.effective",
};
const hugetlbFile = (size: string): string => `hugetlb.${size}.max`;

export class V2Dialect implements Dialect {
  readonly fs: Cgroupfs;
  readonly layout: Layout;
  readonly devices: DevicePrograms;
  readonly lifecycle: V2Lifecycle;
  readonly oldTree: OldTree;
  readonly protection: Protection;
  readonly #mountPoint: string;
  readonly #parent: Parent;
  readonly #features: Features;
  readonly #required: readonly string[];

  constructor({ ports, host, bestEffort }: BackendOptions, path: ParentPath) {
    if (!host.unified) {
      throw new UnfitHostError("no-mount", "no cgroup2 filesystem is mounted", "mount -t cgroup2 none /sys/fs/cgroup");
    }
    this.fs = new Cgroupfs(ports);
    this.#mountPoint = host.unified.mountPoint;
    this.#parent = new Parent(this.fs, host.unified, path, host);
    this.#required = bestEffort ? [] : REQUIRED;
    this.#checkControllers();
    this.layout = new Layout(this.fs, {
      version: 2,
      names: directoryNames(this.#parent.directory),
      plainParents: [],
      splitParent: this.#parent.directory,
      pooled: false,
    });
    this.#features = new Features(this.fs, () => this.#parent.directory);
    this.oldTree = oldV2Tree(this.fs, this.layout);
    this.devices = new DevicePrograms(ports.bpf);
    this.lifecycle = new V2Lifecycle(this.fs, this.#features.has);
    this.protection = memoryProtection(this.fs, this.layout);
  }

  #checkControllers(): void {
    requireControllers(this.#required, (controller) => this.#parent.whyMissing(controller));
  }

  get cpuset(): CpusetFiles | undefined {
    return this.#parent.whyMissing("cpuset") ? undefined : CPUSET;
  }

  createParent(): void {
    this.#parent.create();
  }

  isPrepared(): boolean {
    return this.#parent.reaches([this.layout.share, this.layout.reserve]);
  }

  async prepare(): Promise<void> {
    await this.#parent.passDown([this.layout.share, this.layout.reserve]);
    this.#checkControllers();
  }

  probe(): void {
    const files = [
      "cgroup.kill",
      "cgroup.freeze",
      "cpu.max",
      "cpu.weight",
      "io.max",
      "memory.oom.group",
      "memory.swap.max",
    ];
    this.#features.learn([...files, ...IO_WEIGHT_FILES], hugetlbFile);
  }

  refusal(path: string, limits: Limits): string | undefined {
    const controller = controllerOf(path, limits);
    if (controller === undefined) return undefined;
    if (controller === "devices") return this.devices.refusal();
    return this.#parent.whyMissing(controller) ?? this.#missingFeature(path, limits);
  }

  #missingFeature(path: string, { memory }: Limits): string | undefined {
    const { has } = this.#features;
    switch (path) {
      case "cpu.quota":
      case "cpu.periodMicros":
        return has("cpu.max") ? undefined : "this kernel was built without CONFIG_CFS_BANDWIDTH";
      case "memory.swapBytes":
        return has("memory.swap.max") || memory?.swapBytes === "max" || !hostHasSwap(this.fs)
          ? undefined
          : NO_SWAP_ACCOUNTING;
      case "memory.oomKillGroup":
        return has("memory.oom.group") || !memory?.oomKillGroup ? undefined : "it needs Linux 4.19";
      case "io.weight":
        return IO_WEIGHT_FILES.some(has) ? undefined : "this kernel has neither iocost nor BFQ; modprobe bfq";
      case "io.devices":
        return has("io.max") ? undefined : "this kernel was built without CONFIG_BLK_DEV_THROTTLING";
      default:
        return hugetlbRefusal(path, (size) => has(hugetlbFile(size)));
    }
  }

  settings(location: Location, { cpu, memory, pids, io, hugetlb }: Limits, present: CurrentText): Setting[] {
    const directory = this.path(location);
    const { has } = this.#features;
    const settings: Setting[] = [];
    if (cpu) settings.push(...cpuSettings(directory, cpu, present));
    if (pids) settings.push(...pidsSettings(directory, pids));
    if (io) settings.push(...ioSettings(directory, io, has));
    if (hugetlb) settings.push(...hugetlbSettings(hugetlb, (size) => `${directory}/${hugetlbFile(size)}`, "max"));
    if (memory) settings.push(...memorySettings(directory, memory, has));
    return settings;
  }

  readLimits(location: Location): Limits {
    const read = this.#features.reader(this.path(location));
    const section = <T>(controller: string, parse: (read: ReadFile) => T): T | undefined =>
      this.#parent.whyMissing(controller) ? undefined : parse(read);
    return defined({
      cpu: section("cpu", () => parseCpuLimits(read("cpu.weight") ?? "100", read("cpu.max"))),
      memory: section("memory", readMemoryLimits),
      pids: section("pids", readPidsLimits),
      io: section("io", readIoLimits),
      hugetlb: section("hugetlb", () => readHugetlbLimits((size) => read(hugetlbFile(size)))),
    });
  }

  path(location: Location): string {
    return location.placed as string;
  }

  membership(location: Location): Membership {
    return { version: 2, directory: this.path(location) };
  }

  runtimePath(location: Location): string {
    return this.path(location).slice(this.#mountPoint.length);
  }

  runtimeLeftovers(): string[] {
    return [];
  }

  isIntact(location: Location): boolean {
    return this.fs.exists(this.path(location));
  }

  stats(location: Location): Stats {
    const read = this.#features.reader(this.path(location));
    const cpu = read("cpu.stat");
    const io = read("io.stat");
    const pids = numberOf(read("pids.current"));
    const pressure = defined({
      cpu: parsePressure(read("cpu.pressure")),
      memory: parsePressure(read("memory.pressure")),
      io: parsePressure(read("io.pressure")),
    });
    return defined({
      cpu: cpu === undefined ? cpu : parseCpuStats(cpu),
      memory: this.#parent.whyMissing("memory") ? undefined : readMemoryStats(read),
      pids: pids === undefined ? pids : { current: pids },
      io: io === undefined ? io : parseIoStats(io),
      pressure: pressure.cpu || pressure.memory || pressure.io ? pressure : undefined,
    });
  }

  oomKills(location: Location): number | undefined {
    return fieldOf(this.fs.readIfPresent(`${location.placed}/memory.events`), "oom_kill");
  }

  watchOomKills(location: Location, listener: () => void): Release {
    if (this.#parent.whyMissing("memory")) return () => undefined;
    return this.fs.ports.events.watchFile(`${location.placed}/memory.events`, listener);
  }
}
