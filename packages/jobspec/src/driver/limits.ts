import { type DeviceRule, InvalidInputError, parseDeviceRule } from "@cgwarden/core";
import type { Settings } from "./settings.ts";
import type { DriverConfig, IoLimit } from "./types.ts";

/** The settings that go to the task's cgroup, and so can change while it runs. */
export const LIMIT_SETTINGS: readonly string[] = [
  "pids_limit",
  "cpu_hard_limit",
  "cpu_cfs_period",
  "memory_high",
  "memory_swap",
  "oom_kill_group",
  "io_limit",
  "device_rules",
];
const IO_RATES = { readBps: "read_bps", writeBps: "write_bps", readIops: "read_iops", writeIops: "write_iops" };
// The kernel's PID_MAX_LIMIT.
const MAX_PIDS = 2 ** 22;
const MAX_MB = 2 ** 32;

export type LimitConfig = Pick<
  DriverConfig,
  | "pidsLimit"
  | "cpuHardLimit"
  | "cpuCfsPeriodMicros"
  | "memoryHighMB"
  | "memorySwapMB"
  | "oomKillGroup"
  | "ioLimits"
  | "deviceRules"
>;

/** `mayRefer` while a `${name}` is still to be filled in. A driver with a `memory_swap` of its own reads it itself. */
export function readLimitSettings(settings: Settings, mayRefer: boolean, { swap = true } = {}): LimitConfig {
  const isAbsolute = (path: string): boolean => path.startsWith("/") || (mayRefer && path.startsWith("${"));
  const limits = {
    // As in Nomad's docker driver, 0 leaves these two unset.
    pidsLimit: settings.integer("pids_limit", 0, MAX_PIDS) || undefined,
    cpuCfsPeriodMicros:
      settings.text("cpu_cfs_period") === "0" ? undefined : settings.integer("cpu_cfs_period", 1000, 1_000_000),
    cpuHardLimit: settings.bool("cpu_hard_limit") ?? false,
    memoryHighMB: settings.integer("memory_high", 1, MAX_MB),
    memorySwapMB: swap ? settings.integer("memory_swap", -1, MAX_MB) : undefined,
    oomKillGroup: settings.bool("oom_kill_group"),
    ioLimits: settings.blocks("io_limit").map((limit) => ioLimit(limit, isAbsolute)),
    deviceRules: settings.texts("device_rules")?.flatMap((text) => deviceRule(text, settings) ?? []),
  };
  if (new Set(limits.ioLimits.map(({ device }) => device)).size < limits.ioLimits.length) {
    settings.refuse("io_limit", "names one device twice");
  }
  return limits;
}

export function withoutAbsent<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}

function ioLimit(settings: Settings, isAbsolute: (path: string) => boolean): IoLimit {
  const names = Object.values(IO_RATES);
  settings.allowOnly(["device", ...names], "io_limit");
  const device = settings.text("device") ?? "";
  if (!isAbsolute(device) && !/^\d+:\d+$/.test(device)) {
    settings.refuse("device", 'is required in io_limit, as a path such as "/dev/sda" or numbers such as "8:0"');
  }
  if (!names.some((name) => settings.has(name))) settings.refuse("io_limit", `needs one of ${names.join(", ")}`);
  // The kernel refuses a rate of 1.
  const rates = Object.entries(IO_RATES).map(([key, name]) => [
    key,
    settings.integer(name, 2, Number.MAX_SAFE_INTEGER),
  ]);
  return withoutAbsent({ device, ...Object.fromEntries(rates) });
}

function deviceRule(text: string, settings: Settings): DeviceRule | undefined {
  try {
    return parseDeviceRule(text);
  } catch (error) {
    if (!(error instanceof InvalidInputError)) throw error;
    return settings.refuse("device_rules", `is wrong: ${error.message.replace(/\.$/, "")}`);
  }
}
