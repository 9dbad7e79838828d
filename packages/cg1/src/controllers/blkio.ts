import type { IoDeviceLimits, IoDeviceStats, IoLimits } from "@cgwarden/core";
import { defined, mergeDisks } from "@cgwarden/core/util";
import { fieldOf, parseDisk, type ReadFile, type Setting } from "@cgwarden/engine";

const RATES = [
  ["readBytesPerSecond", "blkio.throttle.read_bps_device"],
  ["writeBytesPerSecond", "blkio.throttle.write_bps_device"],
  ["readOpsPerSecond", "blkio.throttle.read_iops_device"],
  ["writeOpsPerSecond", "blkio.throttle.write_iops_device"],
] as const;

/** BFQ's, and that of CFQ, which Linux 5.0 removed. */
const WEIGHT_FILES = ["blkio.bfq.weight", "blkio.weight"];
export const BLKIO_FILES = [...WEIGHT_FILES, RATES[0][1]];

const linesOf = (text: string | undefined): string[] => (text ? text.split("\n") : []);
const weightOf = (text: string): number => fieldOf(text, "default") ?? Number(text);

export function blkioRefusal(
  path: string,
  { weight = 100 }: IoLimits,
  has: (file: string) => boolean,
): string | undefined {
  if (path === "io.devices")
    return has(RATES[0][1]) ? undefined : "this kernel was built without CONFIG_BLK_DEV_THROTTLING";
  if (!WEIGHT_FILES.some(has)) return "on cgroup v1 only the BFQ scheduler has weights; modprobe bfq";
  const lightest = has("blkio.weight") ? 10 : 1;
  return weight >= lightest && weight <= 1000 ? undefined : `cgroup v1 takes I/O weights from ${lightest} to 1000`;
}

export function blkioSettings(
  directory: string,
  { weight, devices = [] }: IoLimits,
  has: (file: string) => boolean,
): Setting[] {
  const weights = WEIGHT_FILES.flatMap((file): Setting[] => {
    if (weight === undefined || !has(file)) return [];
    return [
      { limit: "io.weight", path: `${directory}/${file}`, value: `${weight}`, holds: (it) => weightOf(it) === weight },
    ];
  });
  const rates = mergeDisks(devices).flatMap((disk) =>
    RATES.flatMap(([field, file]): Setting[] => {
      const rate = disk[field];
      if (rate === undefined) return [];
      const id = `${disk.major}:${disk.minor}`;
      const holds = (found: string): boolean => (fieldOf(found, id) ?? "max") === rate;
      return [
        { limit: "io.devices", path: `${directory}/${file}`, value: `${id} ${rate === "max" ? 0 : rate}`, holds },
      ];
    }),
  );
  return [...weights, ...rates];
}

export function readBlkioLimits(read: ReadFile): IoLimits {
  const weight = read("blkio.bfq.weight") ?? read("blkio.weight");
  const unlimited = Object.fromEntries(RATES.map(([field]) => [field, "max"]));
  const tables = RATES.map(([field, file]) => [field, read(file)] as const);
  const entries = tables.flatMap(([field, table]) =>
    linesOf(table).map((line): IoDeviceLimits => {
      const [id = "", rate] = line.split(" ");
      return { ...parseDisk(id), [field]: Number(rate) };
    }),
  );
  return defined({
    weight: weight === undefined ? weight : weightOf(weight),
    devices: tables[0]?.[1] === undefined ? undefined : mergeDisks(entries).map((disk) => ({ ...unlimited, ...disk })),
  });
}

export function readBlkioStats(read: ReadFile): IoDeviceStats[] | undefined {
  // The recursive files came in Linux 4.16.
  const table = (name: string): string | undefined =>
    read(`blkio.throttle.${name}_recursive`) ?? read(`blkio.throttle.${name}`);
  const bytes = table("io_service_bytes");
  if (bytes === undefined) return undefined;
  const ids = linesOf(bytes).flatMap((line) => (line.includes(" Read ") ? line.slice(0, line.indexOf(" ")) : []));
  const operations = ids.length > 0 ? table("io_serviced") : undefined;
  return ids.map((id) => ({
    ...parseDisk(id),
    readBytes: fieldOf(bytes, `${id} Read`) ?? 0,
    writeBytes: fieldOf(bytes, `${id} Write`) ?? 0,
    readOps: fieldOf(operations, `${id} Read`) ?? 0,
    writeOps: fieldOf(operations, `${id} Write`) ?? 0,
  }));
}
