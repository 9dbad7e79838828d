import type { Limits, Stats } from "@cgwarden/core";
import { defined } from "@cgwarden/core/util";
import {
  type ReaderOf,
  type ReadFile,
  readCpuExtras,
  readHugetlbLimits,
  readOtherLimits,
  readPidsLimits,
  readPidsStats,
} from "@cgwarden/engine";
import { readBlkioLimits, readBlkioStats } from "./controllers/blkio.ts";
import { BURST_FILE, readCpuLimits, readCpuStats } from "./controllers/cpu.ts";
import { readMemoryLimits, readMemoryStats } from "./controllers/memory.ts";

export const hugetlbFile = (size: string): string => `hugetlb.${size}.limit_in_bytes`;

const NOTHING: ReadFile = () => undefined;

function section<T>(read: ReadFile | undefined, parse: (read: ReadFile) => T): T | undefined {
  return read && parse(read);
}

export function readLimits(readerOf: ReaderOf): Limits {
  return defined({
    cpu: section(readerOf("cpu"), (read) => readCpuExtras(readCpuLimits(read), read, BURST_FILE)),
    memory: section(readerOf("memory"), readMemoryLimits),
    pids: section(readerOf("pids"), readPidsLimits),
    io: section(readerOf("blkio"), readBlkioLimits),
    hugetlb: section(readerOf("hugetlb"), (read) => readHugetlbLimits((size) => read(hugetlbFile(size)))),
    ...readOtherLimits(readerOf),
  });
}

export function readStats(readerOf: ReaderOf): Stats {
  const cpu = readCpuStats(readerOf("cpu") ?? NOTHING, readerOf("cpuacct") ?? NOTHING);
  return defined({
    cpu: cpu.usageMicros === undefined && cpu.periods === undefined ? undefined : cpu,
    memory: section(readerOf("memory"), readMemoryStats),
    pids: readPidsStats(readerOf("pids")),
    io: section(readerOf("blkio"), readBlkioStats),
  });
}
