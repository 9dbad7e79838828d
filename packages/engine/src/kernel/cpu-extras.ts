// CPU burst and idle, which the versions differ in by one file's name.
import { type CpuLimits, InvalidInputError } from "@cgwarden/core";
import type { ReadFile } from "./features.ts";
import type { CurrentText, Setting } from "./settings.ts";

export const IDLE_FILE = "cpu.idle";

/** Puts burst and idle around `settings`, since the kernel keeps burst within the quota and gives the idle no weight. */
export function withCpuExtras(
  settings: Setting[],
  { burstMicros, idle }: CpuLimits,
  [directory, burstFile]: readonly [string, string],
  current: CurrentText,
): Setting[] {
  if (burstMicros !== undefined) {
    const quota = Number.parseInt(
      settings.find(({ path }) => /\/cpu\.(max|cfs_quota_us)$/.test(path))?.value ?? "",
      10,
    );
    if (quota >= 0 && burstMicros > quota)
      throw new InvalidInputError("cpu.burstMicros", burstMicros, `it is above the quota of ${quota} µs in a period`);
    const burst = { limit: "cpu.burstMicros", path: `${directory}/${burstFile}`, value: `${burstMicros}` };
    settings.splice(burstMicros < Number(current(burst.path, "0")) ? 0 : settings.length, 0, burst);
  }
  if (idle !== undefined)
    settings.unshift({ limit: "cpu.idle", path: `${directory}/${IDLE_FILE}`, value: idle ? "1" : "0" });
  return settings;
}

/** Adds those that are in use. */
export function readCpuExtras(limits: CpuLimits, read: ReadFile, burstFile: string): CpuLimits {
  const burstMicros = Number(read(burstFile) ?? 0);
  const { weight: _, ...weightless } = limits;
  return {
    ...(read(IDLE_FILE) === "1" ? { ...weightless, idle: true } : limits),
    ...(burstMicros > 0 && { burstMicros }),
  };
}

export function cpuExtrasRefusal(path: string, has: (file: string) => boolean, burstFile: string): string | undefined {
  if (path === "cpu.burstMicros" && !has(burstFile)) return "it needs Linux 5.14";
  return path === "cpu.idle" && !has(IDLE_FILE) ? "it needs Linux 5.15" : undefined;
}
