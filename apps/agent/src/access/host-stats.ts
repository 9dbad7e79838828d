import { readFile, realpath, statfs } from "node:fs/promises";
import { uptime } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { toNanoseconds } from "../wire/tasks.ts";
import { WINDOW_MS } from "./usage-meter.ts";

export interface WireHostStats {
  readonly Memory: Readonly<Record<"Total" | "Available" | "Used" | "Free", number>>;
  readonly CPU: readonly CoreStats[];
  readonly CPUTicksConsumed: number;
  readonly DiskStats: readonly DiskStats[];
  readonly AllocDirStats: DiskStats;
  readonly Uptime: number;
  readonly Timestamp: number;
}

/** Percentages, but for `TotalTicks`, which is MHz. */
type CoreStats = { readonly CPU: string } & Readonly<
  Record<"User" | "System" | "Idle" | "Total" | "TotalPercent" | "TotalTicks", number>
>;

type DiskStats = { readonly Device: string; readonly Mountpoint: string } & Readonly<
  Record<"Size" | "Used" | "Available" | "UsedPercent" | "InodesUsedPercent", number>
>;

interface CpuSample {
  readonly atMs: number;
  /** By core: user, nice, system, idle, iowait, irq, softirq and steal ticks. */
  readonly ticks: ReadonlyMap<string, readonly number[]>;
}

/** The host's load in Nomad's shape. Like `UsageMeter`, it samples only when asked. */
export class HostMeter {
  readonly #directory: string;
  readonly #mhzPerCore: number;
  #before: CpuSample | undefined;

  /** `directory` is on the disk that holds the allocations. */
  constructor(directory: string, mhzPerCore: number) {
    this.#directory = directory;
    this.#mhzPerCore = mhzPerCore;
  }

  async read(): Promise<WireHostStats> {
    const [CPU, Memory, disk] = await Promise.all([this.#cores(), readMemory(), readDisk(this.#directory)]);
    return {
      Memory,
      CPU,
      CPUTicksConsumed: CPU.reduce((sum, core) => sum + core.TotalTicks, 0),
      DiskStats: [disk],
      AllocDirStats: disk,
      Uptime: Math.floor(uptime()),
      Timestamp: toNanoseconds(Date.now()),
    };
  }

  async #cores(): Promise<CoreStats[]> {
    let before = this.#before;
    if (!before || performance.now() - before.atMs > WINDOW_MS.longest) before = await sampleCpu();
    const early = before.atMs + WINDOW_MS.shortest - performance.now();
    if (early > 0) await sleep(early);
    this.#before = await sampleCpu();
    return [...this.#before.ticks].map(([CPU, ticks]) => {
      const grown = ticks.map((now, field) => Math.max(0, now - (before.ticks.get(CPU)?.[field] ?? 0)));
      const all = grown.reduce((sum, part) => sum + part, 0);
      const [user = 0, nice = 0, system = 0, idle = 0, iowait = 0] = grown;
      const Total = percent(all - idle - iowait, all);
      return {
        CPU,
        User: percent(user + nice, all),
        System: percent(system, all),
        Idle: 100 - Total,
        Total,
        TotalPercent: Total,
        TotalTicks: (Total / 100) * this.#mhzPerCore,
      };
    });
  }
}

async function sampleCpu(): Promise<CpuSample> {
  const lines = [...(await readFile("/proc/stat", "utf8")).matchAll(/^(cpu\d+) (.*)$/gm)];
  const ticks = new Map(lines.map(([, core = "", fields = ""]) => [core, fields.split(" ", 8).map(Number)]));
  return { atMs: performance.now(), ticks };
}

async function readMemory(): Promise<WireHostStats["Memory"]> {
  const text = await readFile("/proc/meminfo", "utf8");
  const bytes = (key: string): number => 1024 * Number(new RegExp(`^${key}:\\s*(\\d+)`, "m").exec(text)?.[1] ?? 0);
  const [Total, Available] = [bytes("MemTotal"), bytes("MemAvailable")];
  return { Total, Available, Used: Total - Available, Free: bytes("MemFree") };
}

export async function readDisk(directory: string): Promise<DiskStats> {
  const [path, disk, table] = await Promise.all([
    realpath(directory),
    statfs(directory),
    readFile("/proc/self/mounts", "utf8"),
  ]);
  const mounts = table.split("\n").map((line) => line.split(" ", 2).map(unescapeOctal));
  const [Device = "", Mountpoint = "/"] =
    mounts.findLast(([, point]) => point === "/" || (point && `${path}/`.startsWith(`${point}/`))) ?? [];
  const used = disk.blocks - disk.bfree;
  return {
    Device,
    Mountpoint,
    Size: disk.blocks * disk.bsize,
    Used: used * disk.bsize,
    Available: disk.bavail * disk.bsize,
    UsedPercent: percent(used, used + disk.bavail),
    InodesUsedPercent: percent(disk.files - disk.ffree, disk.files),
  };
}

function unescapeOctal(field: string): string {
  return field.replace(/\\([0-7]{3})/g, (_, digits: string) => String.fromCharCode(Number.parseInt(digits, 8)));
}

function percent(part: number, whole: number): number {
  return whole > 0 ? (100 * part) / whole : 0;
}
