import type { MemoryLimits, MemoryStats } from "@cgwarden/core";
import { defined } from "@cgwarden/core/util";
import {
  type Cgroupfs,
  fieldOf,
  holdsBytes,
  type Layout,
  numberOf,
  type Protection,
  parseLimit,
  type ReadFile,
  type Setting,
  workingSetOf,
} from "@cgwarden/engine";

/** Swap first and the hard limit last, so that lowering it reclaims under the new rules. */
const BYTE_FILES = [
  ["swapBytes", "memory.swap.max"],
  ["minBytes", "memory.min"],
  ["lowBytes", "memory.low"],
  ["highBytes", "memory.high"],
  ["maxBytes", "memory.max"],
] as const;

export function memorySettings(directory: string, limits: MemoryLimits, has: (file: string) => boolean): Setting[] {
  const settings: Setting[] = [];
  if (limits.oomKillGroup !== undefined && has("memory.oom.group")) {
    const value = limits.oomKillGroup ? "1" : "0";
    settings.push({ limit: "memory.oomKillGroup", path: `${directory}/memory.oom.group`, value });
  }
  for (const [key, file] of BYTE_FILES) {
    const bytes = limits[key];
    // Without the swap file, only a limit that holds by itself gets this far.
    if (bytes === undefined || (key === "swapBytes" && !has(file))) continue;
    const reclaims = key === "maxBytes" || key === "highBytes";
    settings.push({
      limit: `memory.${key}`,
      path: `${directory}/${file}`,
      value: `${bytes}`,
      holds: holdsBytes(bytes),
      reclaims,
    });
  }
  return settings;
}

export function readMemoryLimits(read: ReadFile): MemoryLimits {
  const found = BYTE_FILES.map(([key, file]) => [key, read(file)] as const);
  const bytes = found.filter(([key, text]) => key !== "minBytes" || text !== "0");
  const group = read("memory.oom.group");
  return {
    ...Object.fromEntries(bytes.flatMap(([key, text]) => (text === undefined ? [] : [[key, parseLimit(text)]]))),
    ...(group === undefined ? {} : { oomKillGroup: group === "1" }),
  };
}

export function readMemoryStats(read: ReadFile): MemoryStats {
  const stat = read("memory.stat");
  const usageBytes = numberOf(read("memory.current"));
  const events = read("memory.events");
  const count = (key: string): number | undefined => fieldOf(events, key);
  return defined({
    usageBytes,
    workingSetBytes: workingSetOf(usageBytes, fieldOf(stat, "inactive_file")),
    peakBytes: numberOf(read("memory.peak")),
    anonBytes: fieldOf(stat, "anon"),
    fileBytes: fieldOf(stat, "file"),
    swapBytes: numberOf(read("memory.swap.current")),
    oomKills: count("oom_kill"),
    events:
      events === undefined
        ? events
        : defined({ low: count("low"), high: count("high"), max: count("max"), oom: count("oom") }),
  });
}

/** What a group with `lowBytes: "max"` counts as: more than any host has, yet thousands add up exactly. */
const UNBOUNDED_BYTES = 2 ** 44;

/** A group protects only what every ancestor protects too, so the slices and the parent carry their sums. */
export function memoryProtection(fs: Cgroupfs, layout: Layout, limit: Protection["limit"]): Protection {
  const file = limit === "lowBytes" ? "memory.low" : "memory.min";
  const parent = layout.splitParent as string;
  const bytesOf = (directory: string): number => {
    const text = fs.readIfPresent(`${directory}/${file}`) ?? "0";
    return text === "max" ? UNBOUNDED_BYTES : Number(text);
  };
  const set = (directory: string, bytes: number): void => {
    const path = `${directory}/${file}`;
    if (bytes !== bytesOf(directory) && fs.ports.files.isWritable(path))
      fs.write(path, `${BigInt(Math.max(0, bytes))}`);
  };
  const recount = (directory: string): void =>
    set(
      directory,
      fs.children(directory).reduce((sum, child) => sum + bytesOf(`${directory}/${child}`), 0),
    );
  return {
    limit,
    of: (location) => bytesOf(location.placed as string),
    carry({ place }, bytes) {
      const slices = place === "share" || place === "reserve" ? [layout[place]] : [];
      if (bytes !== 0) for (const directory of [...slices, parent]) set(directory, bytesOf(directory) + bytes);
    },
    recount() {
      for (const directory of [layout.share, layout.reserve, parent]) recount(directory);
    },
  };
}
