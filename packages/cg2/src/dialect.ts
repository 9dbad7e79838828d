import {
  type BackendOptions,
  type Limits,
  type Membership,
  type Release,
  type Stats,
  UnfitHostError,
} from "@cgwarden/core";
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
  type Nesting,
  NO_SWAP_ACCOUNTING,
  type OldTree,
  otherRefusal,
  type ParentPath,
  type Protection,
  pidsSettings,
  type ReaderOf,
  requireControllers,
  type Setting,
  withCpuExtras,
} from "@cgwarden/engine";
import { BURST_FILE, cpuSettings } from "./controllers/cpu.ts";
import { DevicePrograms } from "./controllers/devices.ts";
import { IO_WEIGHT_FILES, ioSettings } from "./controllers/io.ts";
import { memoryProtection, memorySettings } from "./controllers/memory.ts";
import { V2Lifecycle } from "./lifecycle.ts";
import { directoryNames } from "./names.ts";
import { nesting } from "./nesting.ts";
import { oldV2Tree } from "./old-nomad.ts";
import { Parent } from "./parent.ts";
import { CPUSET, hugetlbFile, readLimits, readStats } from "./reading.ts";

const REQUIRED = ["cpu", "memory"];

export class V2Dialect implements Dialect {
  readonly fs: Cgroupfs;
  readonly layout: Layout;
  readonly devices: DevicePrograms;
  readonly lifecycle: V2Lifecycle;
  readonly oldTree: OldTree;
  readonly protections: readonly Protection[];
  readonly nesting: Nesting;
  readonly #mountPoint: string;
  readonly #parent: Parent;
  readonly #features: Features;
  readonly #required: readonly string[];

  constructor(options: BackendOptions, path: ParentPath) {
    const { ports, host, bestEffort } = options;
    if (!host.unified) {
      throw new UnfitHostError("no-mount", "no cgroup2 filesystem is mounted", "mount -t cgroup2 none /sys/fs/cgroup");
    }
    this.fs = new Cgroupfs(ports);
    this.#mountPoint = host.unified.mountPoint;
    this.#parent = new Parent(this.fs, host.unified, path, options);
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
    this.protections = (["lowBytes", "minBytes"] as const).map((limit) =>
      memoryProtection(this.fs, this.layout, limit),
    );
    this.nesting = nesting(this.fs, () => this.#parent.controllers);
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
    this.#features.learn([...files, ...IO_WEIGHT_FILES, BURST_FILE, IDLE_FILE], hugetlbFile);
  }

  refusal(path: string, limits: Limits): string | undefined {
    const controller = controllerOf(path, limits);
    if (controller === undefined) return undefined;
    if (path === "devices") return this.devices.refusal();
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
        return (
          cpuExtrasRefusal(path, has, BURST_FILE) ??
          hugetlbRefusal(path, (size) => has(hugetlbFile(size))) ??
          otherRefusal(path, has, (controller) => this.#readerOf(this.layout.top)(controller))
        );
    }
  }

  settings(location: Location, { cpu, memory, pids, io, hugetlb }: Limits, present: CurrentText): Setting[] {
    const directory = this.path(location);
    const { has } = this.#features;
    const settings: Setting[] = [];
    if (cpu)
      settings.push(...withCpuExtras(cpuSettings(directory, cpu, present), cpu, [directory, BURST_FILE], present));
    if (pids) settings.push(...pidsSettings(directory, pids));
    if (io) settings.push(...ioSettings(directory, io, has));
    if (hugetlb) settings.push(...hugetlbSettings(hugetlb, (size) => `${directory}/${hugetlbFile(size)}`, "max"));
    if (memory) settings.push(...memorySettings(directory, memory, has));
    return settings;
  }

  #readerOf(location: Location): ReaderOf {
    const read = this.#features.reader(this.path(location));
    return (controller) => (this.#parent.whyMissing(controller) ? undefined : read);
  }

  readLimits(location: Location): Limits {
    return readLimits(this.#readerOf(location));
  }

  directoryOf(location: Location): string {
    return this.path(location);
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
    return readStats(this.#readerOf(location));
  }

  oomKills(location: Location): number | undefined {
    return fieldOf(this.fs.readIfPresent(`${location.placed}/memory.events`), "oom_kill");
  }

  watchOomKills(location: Location, listener: () => void): Release {
    if (this.#parent.whyMissing("memory")) return () => undefined;
    return this.fs.ports.events.watchFile(`${location.placed}/memory.events`, listener);
  }
}
