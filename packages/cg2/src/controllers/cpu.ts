import type { CpuLimits, CpuStats } from "@cgwarden/core";
import { DEFAULT_PERIOD_MICROS, defined, quotaMicros } from "@cgwarden/core/util";
import { type CurrentText, fieldOf, type Setting } from "@cgwarden/engine";

export const BURST_FILE = "cpu.max.burst";
const NEW_GROUP = { quota: "max", periodMicros: DEFAULT_PERIOD_MICROS } as const;

function parseMax(text: string): Required<Pick<CpuLimits, "quota" | "periodMicros">> {
  const [quota, period] = text.split(" ");
  return { quota: quota === "max" ? quota : Number(quota) / Number(period), periodMicros: Number(period) };
}

export function cpuSettings(
  directory: string,
  { weight, quota, periodMicros }: CpuLimits,
  present: CurrentText,
): Setting[] {
  const settings: Setting[] = [];
  if (weight !== undefined) settings.push({ limit: "cpu.weight", path: `${directory}/cpu.weight`, value: `${weight}` });
  if (quota === undefined && periodMicros === undefined) return settings;
  // One file holds both, and a new period must keep the quota's share of it.
  const path = `${directory}/cpu.max`;
  const text = present(path, "");
  const before = text === "" ? NEW_GROUP : parseMax(text);
  const cpus = quota ?? before.quota;
  const period = periodMicros ?? before.periodMicros;
  const value = `${cpus === "max" ? cpus : quotaMicros(cpus, period)} ${period}`;
  settings.push({ limit: quota === undefined ? "cpu.periodMicros" : "cpu.quota", path, value });
  return settings;
}

export function parseCpuLimits(weight: string, max: string | undefined): CpuLimits {
  return { weight: Number(weight), ...(max === undefined ? {} : parseMax(max)) };
}

export function parseCpuStats(stat: string): CpuStats {
  return defined({
    usageMicros: fieldOf(stat, "usage_usec"),
    userMicros: fieldOf(stat, "user_usec"),
    systemMicros: fieldOf(stat, "system_usec"),
    periods: fieldOf(stat, "nr_periods"),
    throttledPeriods: fieldOf(stat, "nr_throttled"),
    throttledMicros: fieldOf(stat, "throttled_usec"),
  });
}
