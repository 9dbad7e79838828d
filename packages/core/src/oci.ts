import { checkLimits, DEFAULT_PERIOD_MICROS } from "./check-limits.ts";
import { defined, mergeDisks } from "./limit-paths.ts";
import type { CpuLimits, DeviceRule, IoLimits, Limit, Limits, MemoryLimits } from "./limits.ts";
import { checkOci, type OciResources } from "./oci-resources.ts";

export type { OciResources };

type Part<Key extends keyof OciResources> = NonNullable<OciResources[Key]>;

/**
 * The limits that an OCI `linux.resources` asks for. As in runc, 0 is "not set" and -1 "no limit". What only v1 has
 * becomes `files`, so a v2 host refuses it by name.
 */
export function limitsFromOci(resources: OciResources): Limits {
  checkOci(resources);
  const {
    cpu = {},
    memory = {},
    blockIO = {},
    pids,
    hugepageLimits = [],
    rdma = {},
    devices,
    unified = {},
  } = resources;
  const { "cpuset.cpus": cpus = cpu.cpus, "cpuset.mems": mems = cpu.mems, ...files } = unified;
  const sections = {
    cpu: cpuOf(cpu),
    cpuset: defined({ cpus: cpus || undefined, mems: mems || undefined }),
    memory: memoryOf(memory),
    pids: defined({ max: limitOf(pids?.limit) }),
    io: ioOf(blockIO),
    hugetlb: Object.fromEntries(hugepageLimits.map(({ pageSize, limit }) => [pageSize, limitOf(limit) ?? 0])),
    rdma: Object.fromEntries(
      Object.entries(rdma).map(([name, it]) => [name, defined({ handles: it.hcaHandles, objects: it.hcaObjects })]),
    ),
    files: { ...v1FilesOf(resources), ...files },
  };
  const limits: Limits = {
    ...Object.fromEntries(Object.entries(sections).filter(([, section]) => Object.keys(section).length > 0)),
    ...(devices?.length ? { devices: devices.map(ruleOf) } : {}),
  };
  checkLimits(limits);
  return limits;
}

function limitOf(value: number | undefined): Limit | undefined {
  if (!value) return undefined;
  return value === -1 || value > Number.MAX_SAFE_INTEGER ? "max" : value;
}

function cpuOf({ shares, quota, period, burst, idle }: Part<"cpu">): CpuLimits {
  const micros = limitOf(quota);
  return defined({
    weight: shares && !idle ? Math.min(10_000, Math.max(1, Math.round((shares * 100) / 1024))) : undefined,
    quota: typeof micros === "number" ? micros / (period || DEFAULT_PERIOD_MICROS) : micros,
    periodMicros: period || undefined,
    burstMicros: burst,
    idle: idle === undefined ? idle : idle === 1,
  });
}

/** OCI's `swap` counts memory and swap together. */
function memoryOf({ limit, reservation, swap }: Part<"memory">): MemoryLimits {
  const [maxBytes, both] = [limitOf(limit), limitOf(swap)];
  return defined({
    maxBytes,
    lowBytes: reservation === -1 ? 0 : limitOf(reservation),
    swapBytes: typeof both === "number" ? both - (maxBytes as number) : both,
  });
}

function ioOf(io: Part<"blockIO">): IoLimits {
  const lists = {
    readBytesPerSecond: io.throttleReadBpsDevice,
    writeBytesPerSecond: io.throttleWriteBpsDevice,
    readOpsPerSecond: io.throttleReadIOPSDevice,
    writeOpsPerSecond: io.throttleWriteIOPSDevice,
  };
  const rates = Object.entries(lists).flatMap(([field, list = []]) =>
    list.map(({ major, minor, rate }) => ({ major, minor, [field]: rate || "max" })),
  );
  return defined({ weight: io.weight || undefined, devices: rates.length > 0 ? mergeDisks(rates) : undefined });
}

function v1FilesOf({ cpu = {}, memory = {}, blockIO = {}, network = {} }: OciResources): Record<string, string> {
  const weights = (key: "weight" | "leafWeight"): string | undefined =>
    lines(blockIO.weightDevice?.flatMap((disk) => (disk[key] ? `${disk.major}:${disk.minor} ${disk[key]}` : [])));
  const values = defined({
    "cpu.rt_period_us": cpu.realtimePeriod || undefined,
    "cpu.rt_runtime_us": cpu.realtimeRuntime || undefined,
    "memory.swappiness": memory.swappiness === -1 ? undefined : memory.swappiness,
    "memory.oom_control": memory.disableOOMKiller ? 1 : undefined,
    "memory.kmem.limit_in_bytes": memory.kernel === -1 ? undefined : memory.kernel || undefined,
    "memory.kmem.tcp.limit_in_bytes": memory.kernelTCP === -1 ? undefined : memory.kernelTCP || undefined,
    "blkio.leaf_weight": blockIO.leafWeight || undefined,
    "blkio.bfq.weight_device": weights("weight"),
    "blkio.leaf_weight_device": weights("leafWeight"),
    "net_cls.classid": network.classID || undefined,
    "net_prio.ifpriomap": lines(network.priorities?.map(({ name, priority }) => `${name} ${priority}`)),
  });
  return Object.fromEntries(Object.entries(values).map(([file, value]) => [file, `${value}`]));
}

function lines(texts: readonly string[] | undefined): string | undefined {
  return texts?.join("\n") || undefined;
}

function ruleOf({ allow, type, major, minor, access }: Part<"devices">[number]): DeviceRule {
  const number = (value: number | undefined): number | "*" => (value === undefined || value === -1 ? "*" : value);
  return {
    allow,
    type: (type || "a") as DeviceRule["type"],
    major: number(major),
    minor: number(minor),
    access: access || "rwm",
  };
}
