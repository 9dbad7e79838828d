import type { LimitConfig } from "@cgwarden/jobspec/internal";

/** The part of any driver's `config` that goes to the task's cgroup. With `deviceRules`, even none, devices are filtered. */
export interface LimitSettings extends LimitConfig {
  /** A hard limit above `memory`, which then becomes the reservation. The larger of this and `memory_max` holds. */
  readonly memoryHardLimitMB?: number | undefined;
  readonly memoryReservationMB?: number | undefined;
  /** Memory and swap together, in place of `memorySwapMB`; -1 for no limit. */
  readonly memoryAndSwapMB?: number | undefined;
  /** The shared cores that the task keeps to. */
  readonly cpusetCpus?: string | undefined;
}

/** For as long as the task's variables are unknown: leaves out each disk that a run-time reference names. */
export function withoutReferences(settings: LimitSettings): LimitSettings {
  return { ...settings, ioLimits: settings.ioLimits.filter(({ device }) => !device.includes("${")) };
}
