import { readFileSync } from "node:fs";
import { trySyscall } from "@cgwarden/linux";

const MADV_DONTNEED = 4;

/**
 * Takes a file's read-only mappings out of this process's memory. The pages stay cached, and come back when read.
 * No other thread may remap the file meanwhile.
 */
export function dropMappedPages(realPath: string): void {
  const ending = ` ${realPath}`;
  for (const line of readMaps().split("\n")) {
    const [, start, end] = (line.endsWith(ending) && /^(\w+)-(\w+) r--s /.exec(line)) || [];
    if (start) trySyscall("madvise", BigInt(`0x${start}`), BigInt(`0x${end}`) - BigInt(`0x${start}`), MADV_DONTNEED);
  }
}

/** Running out of descriptors must cost only the memory, and not the agent. */
function readMaps(): string {
  try {
    return readFileSync("/proc/self/maps", "utf8");
  } catch {
    return "";
  }
}
