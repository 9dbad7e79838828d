import type { DriverConfig } from "@cgwarden/jobspec";

/** The part of any driver's `config` that goes to the task's cgroup. With `deviceRules`, even none, devices are filtered. */
export type LimitSettings = Pick<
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

/** For as long as the task's variables are unknown: leaves out each disk that a run-time reference names. */
export function withoutReferences(settings: LimitSettings): LimitSettings {
  return { ...settings, ioLimits: settings.ioLimits.filter(({ device }) => !device.includes("${")) };
}
