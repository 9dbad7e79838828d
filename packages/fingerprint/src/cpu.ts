import { availableParallelism } from "node:os";
import { type CpuSet, parseCpuSet } from "@cgwarden/core";
import { type HostFiles, listDirectories, readInteger, readText } from "./files.ts";

export interface CpuTopology {
  readonly model: string | null;
  /** The online logical CPUs, which Nomad calls cores, by ascending id. Ids may be sparse. */
  readonly cores: readonly Core[];
  readonly totalMhz: number;
  /** `assumed` where the host shows no speed, as on many arm64 machines. */
  readonly speedSource: "sysfs" | "cpuinfo" | "assumed";
}

export interface Core {
  readonly id: number;
  readonly mhz: number;
  readonly numaNode: number;
  readonly socket: number;
  /** The lowest id among the hardware threads of one physical core. */
  readonly physicalCore: number;
}

const CPUS = "/sys/devices/system/cpu";
const NODES = "/sys/devices/system/node";
/** On the low side of today's servers, so that a host is not oversubscribed. */
const ASSUMED_MHZ = 2000;
/** Rated speeds, best first, with their units in a MHz. The current speed would differ from one start to the next. */
const SPEED_FILES = [
  ["cpufreq/base_frequency", 1000],
  ["acpi_cppc/nominal_freq", 1],
  ["cpufreq/cpuinfo_max_freq", 1000],
] as const;

export function readCpuTopology(files: HostFiles): CpuTopology {
  const cpuinfo = readText(files, "/proc/cpuinfo") ?? "";
  const ids = onlineIds(files, cpuinfo);
  const model = /^(?:model name|Model|Hardware|cpu|uarch)[ \t]*:[ \t]*(\S.*)$/m.exec(cpuinfo)?.[1] ?? null;
  const rated = ids.map((id) => ratedMhz(files, id));
  const anyRated = rated.find((mhz) => mhz !== undefined);
  const shown = plausible(Number(/^(?:cpu MHz(?: static)?|clock)[ \t]*:[ \t]*([\d.]+)/im.exec(cpuinfo)?.[1]));
  const nodes = numaNodesByCore(files);
  const cores = ids.map((id, index) => ({
    id,
    mhz: rated[index] ?? anyRated ?? shown ?? ASSUMED_MHZ,
    numaNode: nodes.get(id) ?? 0,
    socket: readInteger(files, `${CPUS}/cpu${id}/topology/physical_package_id`) ?? 0,
    physicalCore: readIds(files, `${CPUS}/cpu${id}/topology/thread_siblings_list`)[0] ?? id,
  }));
  const unrated = shown ? "cpuinfo" : "assumed";
  const totalMhz = cores.reduce((sum, { mhz }) => sum + mhz, 0);
  return { model, cores, totalMhz, speedSource: anyRated ? "sysfs" : unrated };
}

function onlineIds(files: HostFiles, cpuinfo: string): CpuSet {
  const online = readIds(files, `${CPUS}/online`);
  if (online.length > 0) return online;
  const listed = [...cpuinfo.matchAll(/^processor[ \t]*:[ \t]*(\d+)$/gm)].map(([, id]) => Number(id));
  return listed.length > 0 ? listed : Array.from({ length: availableParallelism() }, (_, id) => id);
}

function ratedMhz(files: HostFiles, id: number): number | undefined {
  for (const [file, unitsInMhz] of SPEED_FILES) {
    const mhz = plausible((readInteger(files, `${CPUS}/cpu${id}/${file}`) ?? 0) / unitsInMhz);
    if (mhz) return mhz;
  }
  return undefined;
}

/** Firmware and hypervisors report zero, or abstract performance levels, in place of a speed. */
function plausible(mhz: number): number | undefined {
  return mhz >= 100 && mhz <= 20_000 ? Math.floor(mhz) : undefined;
}

function numaNodesByCore(files: HostFiles): Map<number, number> {
  const nodes = listDirectories(files, NODES).filter((name) => /^node\d+$/.test(name));
  return new Map(
    nodes.flatMap((name) =>
      readIds(files, `${NODES}/${name}/cpulist`).map((id) => [id, Number(name.slice(4))] as const),
    ),
  );
}

function readIds(files: HostFiles, path: string): CpuSet {
  const list = readText(files, path) ?? "";
  return /^\d+(-\d+)?(,\d+(-\d+)?)*$/.test(list) ? parseCpuSet(list, path) : [];
}
