import type { CpuLimits, CpuStats, Limit } from "@cgwarden/core";
import { DEFAULT_PERIOD_MICROS, defined, quotaMicros } from "@cgwarden/core/util";
import { type CurrentText, fieldOf, numberOf, type ReadFile, type Setting } from "@cgwarden/engine";

export const BURST_FILE = "cpu.cfs_burst_us";
/** The two defaults, 1024 and 100, mean the same; scaling by their ratio keeps the ratio between any two groups. */
const SHARES_PER_WEIGHT = 1024 / 100;
/** `cpuacct.stat` counts in USER_HZ, which is 100 on every architecture that Node runs on. */
const MICROS_PER_TICK = 10_000;

const cpusOf = (quota: string, periodMicros: number): Limit =>
  Number(quota) < 0 ? "max" : Number(quota) / periodMicros;

export function cpuSettings(
  directory: string,
  { weight, quota, periodMicros }: CpuLimits,
  present: CurrentText,
): Setting[] {
  const settings: Setting[] = [];
  if (weight !== undefined) {
    settings.push({
      limit: "cpu.weight",
      path: `${directory}/cpu.shares`,
      value: `${Math.round(weight * SHARES_PER_WEIGHT)}`,
    });
  }
  if (quota === undefined && periodMicros === undefined) return settings;
  const quotaPath = `${directory}/cpu.cfs_quota_us`;
  const periodPath = `${directory}/cpu.cfs_period_us`;
  const periodBefore = Number(present(periodPath, `${DEFAULT_PERIOD_MICROS}`));
  const period = periodMicros ?? periodBefore;
  const cpus = quota ?? cpusOf(present(quotaPath, "-1"), periodBefore);
  const setQuota = {
    limit: "cpu.quota",
    path: quotaPath,
    value: cpus === "max" ? "-1" : `${quotaMicros(cpus, period)}`,
  };
  if (periodMicros === undefined) return [...settings, setQuota];
  const setPeriod = { limit: "cpu.periodMicros", path: periodPath, value: `${period}` };
  // Between the two writes the ratio must dip, not spike: the kernel refuses one above the parent's.
  return period > periodBefore ? [...settings, setPeriod, setQuota] : [...settings, setQuota, setPeriod];
}

export function readCpuLimits(read: ReadFile): CpuLimits {
  const shares = numberOf(read("cpu.shares"));
  const periodMicros = numberOf(read("cpu.cfs_period_us"));
  return defined({
    weight: shares && Math.min(10_000, Math.max(1, Math.round(shares / SHARES_PER_WEIGHT))),
    quota: periodMicros && cpusOf(read("cpu.cfs_quota_us") ?? "-1", periodMicros),
    periodMicros,
  });
}

const scaled = (value: number | undefined, factor: number): number | undefined => value && Math.floor(value * factor);

export function readCpuStats(readCpu: ReadFile, readAccounting: ReadFile): CpuStats {
  const ticks = readAccounting("cpuacct.stat");
  const throttling = readCpu("cpu.stat");
  return defined({
    usageMicros: scaled(numberOf(readAccounting("cpuacct.usage")), 1 / 1000),
    userMicros: scaled(fieldOf(ticks, "user"), MICROS_PER_TICK),
    systemMicros: scaled(fieldOf(ticks, "system"), MICROS_PER_TICK),
    periods: fieldOf(throttling, "nr_periods"),
    throttledPeriods: fieldOf(throttling, "nr_throttled"),
    throttledMicros: scaled(fieldOf(throttling, "throttled_time"), 1 / 1000),
  });
}
