import { type CpuSet, InvalidInputError, parseCpuSet } from "@cgwarden/core";
import { Hierarchy } from "./cgroup.ts";
import { createVirtualClock, type VirtualClock } from "./clock.ts";
import { LAYOUTS } from "./host/layouts.ts";
import type { Process } from "./process.ts";
import { CONTROLLERS, KERNEL_VERSIONS, type Profile, profileOf, v2Name } from "./profile.ts";
import type { FakeKernelOptions, FakeMount } from "./types.ts";

export interface Mount {
  readonly path: string;
  /** Absent for a tmpfs. */
  readonly hierarchy: Hierarchy | undefined;
  readonly root: string;
  readonly readOnly: boolean;
}

/** The hardware, the kernel's build and what is mounted. */
export class Machine {
  readonly profile: Profile;
  readonly clock: VirtualClock;
  readonly bootTime: number;
  readonly possibleCpus: CpuSet;
  onlineCpus: CpuSet;
  readonly memoryNodes: CpuSet;
  readonly memoryBytes: number;
  readonly swapBytes: number;
  readonly disks: readonly string[];
  readonly rdmaDevices: readonly string[];
  readonly miscResources: readonly string[];
  readonly disabledControllers: readonly string[];
  readonly swapAccounting: boolean;
  readonly pressure: boolean;
  readonly systemd: boolean;
  /** The v2 hierarchy is last. It exists whether or not it is mounted. */
  readonly hierarchies: Hierarchy[] = [];
  readonly unified: Hierarchy;
  readonly mounts: readonly Mount[];
  readonly processes = new Map<number, Process>();
  readonly forkStorms = new Set<Process>();
  lastPid = 0;

  constructor(options: FakeKernelOptions) {
    const { layout = "v2", version = "6.1", cpus = 4 } = options;
    if (!KERNEL_VERSIONS.includes(version)) {
      throw new InvalidInputError("version", version, `choose one of ${KERNEL_VERSIONS.join(", ")}`);
    }
    if (typeof layout === "string" && !Object.hasOwn(LAYOUTS, layout)) {
      throw new InvalidInputError("layout", layout, `choose one of ${Object.keys(LAYOUTS).join(", ")}`);
    }
    this.profile = profileOf(version);
    this.clock = options.clock ?? createVirtualClock({ auto: true });
    this.bootTime = this.clock.now();
    this.possibleCpus = parseIds(typeof cpus === "number" ? `0-${cpus - 1}` : cpus, "cpus");
    this.onlineCpus = this.possibleCpus;
    this.memoryNodes = parseIds(options.memoryNodes ?? "0", "memoryNodes");
    this.memoryBytes = options.memoryBytes ?? 8 * 2 ** 30;
    this.swapBytes = options.swapBytes ?? 0;
    this.disks = options.disks ?? ["8:0"];
    this.rdmaDevices = options.rdmaDevices ?? [];
    this.miscResources = options.miscResources ?? [];
    this.disabledControllers = (options.disabledControllers ?? []).map(v2Name);
    this.swapAccounting = options.swapAccounting ?? true;
    this.pressure = (options.pressure ?? true) && this.profile.since(4, 20);
    this.systemd = typeof layout === "string" && layout.startsWith("systemd");

    const wanted = typeof layout === "string" ? LAYOUTS[layout] : layout;
    const legacy = new Map(wanted.filter(({ type }) => type === "cgroup").map((mount) => [mount, this.#bind(mount)]));
    const flags = wanted.find(({ type }) => type === "cgroup2")?.options ?? [];
    this.unified = new Hierarchy(this, 0, this.#unbound(this.profile.withoutV2), flags);
    this.hierarchies.push(this.unified);
    this.mounts = wanted.flatMap((mount) => {
      const hierarchy = mount.type === "cgroup2" ? this.unified : legacy.get(mount);
      if (mount.type === "cgroup" && !hierarchy) return [];
      return { path: mount.path, hierarchy, root: mount.root ?? "/", readOnly: mount.readOnly ?? false };
    });
  }

  hierarchyOf(controller: string): Hierarchy {
    return this.hierarchies.find(({ controllers }) => controllers.includes(controller)) ?? this.unified;
  }

  #unbound(except: readonly string[]): string[] {
    const taken = [...except, ...this.disabledControllers, ...this.hierarchies.flatMap((each) => each.controllers)];
    return CONTROLLERS.filter((controller) => !taken.includes(controller));
  }

  /** The hierarchy for a v1 mount, or nothing where the kernel would refuse the mount. */
  #bind({ options = [] }: FakeMount): Hierarchy | undefined {
    const named = CONTROLLERS.filter((controller) => options.map(v2Name).includes(controller));
    const flags = options.filter((option) => !CONTROLLERS.includes(v2Name(option)));
    const name = flags.find((flag) => flag.startsWith("name="));
    const existing = this.hierarchies.find((each) =>
      name ? each.flags.includes(name) : each.controllers.join() === named.join(),
    );
    if (existing) return existing;
    const free = this.#unbound(this.profile.withoutV1);
    if (!named.every((controller) => free.includes(controller))) return undefined;
    const hierarchy = new Hierarchy(this, this.hierarchies.length + 1, name || named.length > 0 ? named : free, flags);
    this.hierarchies.push(hierarchy);
    return hierarchy;
  }
}

function parseIds(list: string, field: string): CpuSet {
  const ids = parseCpuSet(list, field);
  if (ids.length === 0) throw new InvalidInputError(field, list, "a machine needs at least one");
  return ids;
}
