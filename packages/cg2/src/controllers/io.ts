import type { IoDeviceLimits, IoDeviceStats, IoLimits } from "@cgwarden/core";
import { defined, mergeDisks } from "@cgwarden/core/util";
import { fieldOf, parseDisk, parseLimit, type ReadFile, type Setting } from "@cgwarden/engine";

const RATES = [
  ["readBytesPerSecond", "rbps"],
  ["writeBytesPerSecond", "wbps"],
  ["readOpsPerSecond", "riops"],
  ["writeOpsPerSecond", "wiops"],
] as const;

/** Each is obeyed by one I/O scheduler, iocost or BFQ, so both are set. */
export const IO_WEIGHT_FILES = ["io.weight", "io.bfq.weight"];
const HEAVIEST_BFQ_WEIGHT = 1000;

/** The value of `key` in a line such as `8:0 rbps=1 wbps=max`. */
function pairOf(line: string | undefined, key: string): string | undefined {
  const start = line?.indexOf(` ${key}=`) ?? -1;
  if (line === undefined || start < 0) return undefined;
  const end = line.indexOf(" ", start + 1);
  return line.slice(start + key.length + 2, end < 0 ? undefined : end);
}

const linesOf = (text: string | undefined): string[] => (text ? text.split("\n") : []);
const diskOf = (line: string): { major: number; minor: number } => parseDisk(line.split(" ", 1)[0] as string);

export function ioSettings(
  directory: string,
  { weight, devices = [] }: IoLimits,
  has: (file: string) => boolean,
): Setting[] {
  const weights = IO_WEIGHT_FILES.flatMap((file): Setting[] => {
    if (weight === undefined || !has(file)) return [];
    const value = file === "io.weight" ? weight : Math.min(weight, HEAVIEST_BFQ_WEIGHT);
    const holds = (found: string): boolean => (fieldOf(found, "default") ?? Number(found)) === value;
    return [{ limit: "io.weight", path: `${directory}/${file}`, value: `${value}`, holds }];
  });
  const rates = mergeDisks(devices).flatMap((disk): Setting[] => {
    const id = `${disk.major}:${disk.minor}`;
    const named = RATES.filter(([field]) => disk[field] !== undefined);
    if (named.length === 0) return [];
    const holds = (found: string): boolean => {
      const line = linesOf(found).find((it) => it.startsWith(`${id} `));
      return named.every(([field, key]) => (pairOf(line, key) ?? "max") === `${disk[field]}`);
    };
    const value = `${id} ${named.map(([field, key]) => `${key}=${disk[field]}`).join(" ")}`;
    return [{ limit: "io.devices", path: `${directory}/io.max`, value, holds }];
  });
  return [...weights, ...rates];
}

export function readIoLimits(read: ReadFile): IoLimits {
  const weight = read("io.weight") ?? read("io.bfq.weight");
  const max = read("io.max");
  const devices = linesOf(max).map((line): IoDeviceLimits => {
    const rates = RATES.map(([field, key]) => [field, parseLimit(pairOf(line, key) ?? "max")]);
    return { ...diskOf(line), ...Object.fromEntries(rates) };
  });
  return defined({
    weight: weight === undefined ? weight : (fieldOf(weight, "default") ?? Number(weight)),
    devices: max === undefined ? max : devices,
  });
}

export function parseIoStats(stat: string): IoDeviceStats[] {
  // A disk with a limit but no traffic yet has a line with no counters.
  return linesOf(stat).map((line) => ({
    ...diskOf(line),
    readBytes: Number(pairOf(line, "rbytes") ?? 0),
    writeBytes: Number(pairOf(line, "wbytes") ?? 0),
    readOps: Number(pairOf(line, "rios") ?? 0),
    writeOps: Number(pairOf(line, "wios") ?? 0),
  }));
}
