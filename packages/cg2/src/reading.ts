import type { Limits, Stats } from "@cgwarden/core";
import { defined } from "@cgwarden/core/util";
import {
  type CpusetFiles,
  type ReaderOf,
  type ReadFile,
  readCpuExtras,
  readHugetlbLimits,
  readOtherLimits,
  readPidsLimits,
  readPidsStats,
} from "@cgwarden/engine";
import { BURST_FILE, parseCpuLimits, parseCpuStats } from "./controllers/cpu.ts";
import { parseIoStats, readIoLimits } from "./controllers/io.ts";
import { readMemoryLimits, readMemoryStats } from "./controllers/memory.ts";
import { parsePressure } from "./controllers/pressure.ts";

export const CPUSET: CpusetFiles = {
  cpus: "cpuset.cpus",
  mems: "cpuset.mems",
  effectiveCpus: "cpuset.cpus.effective",
  effectiveMems: "cpuset.mems.effective",
};

export const hugetlbFile = (size: string): string => `hugetlb.${size}.max`;

export function readLimits(readerOf: ReaderOf): Limits {
  const section = <T>(controller: string, parse: (read: ReadFile) => T): T | undefined => {
    const read = readerOf(controller);
    return read && parse(read);
  };
  return defined({
    cpu: section("cpu", (read) =>
      readCpuExtras(parseCpuLimits(read("cpu.weight") ?? "100", read("cpu.max")), read, BURST_FILE),
    ),
    memory: section("memory", readMemoryLimits),
    pids: section("pids", readPidsLimits),
    io: section("io", readIoLimits),
    hugetlb: section("hugetlb", (read) => readHugetlbLimits((size) => read(hugetlbFile(size)))),
    ...readOtherLimits(readerOf),
  });
}

export function readStats(readerOf: ReaderOf): Stats {
  const read = readerOf("cgroup") as ReadFile;
  const readMemory = readerOf("memory");
  const cpu = read("cpu.stat");
  const io = readerOf("io")?.("io.stat");
  const pressure = defined({
    cpu: parsePressure(read("cpu.pressure")),
    memory: parsePressure(read("memory.pressure")),
    io: parsePressure(read("io.pressure")),
  });
  return defined({
    cpu: cpu === undefined ? cpu : parseCpuStats(cpu),
    memory: readMemory && readMemoryStats(readMemory),
    pids: readPidsStats(readerOf("pids")),
    io: io === undefined ? io : parseIoStats(io),
    pressure: pressure.cpu || pressure.memory || pressure.io ? pressure : undefined,
  });
}
