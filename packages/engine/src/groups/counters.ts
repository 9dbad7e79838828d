import { type CgroupEvent, type Release, UnsupportedLimitError } from "@cgwarden/core";
import { fieldOf } from "../kernel/parse.ts";
import type { Dialect } from "../tree/dialect.ts";
import type { Location } from "../tree/layout.ts";

/** A count that the kernel keeps of an event, and tells of changes to. */
export interface Counter {
  read(location: Location): number | undefined;
  watch(location: Location, listener: () => void): Release;
}

const FILES = {
  memoryHigh: { controller: "memory", key: "high", limit: "memory.highBytes", sample: { memory: { highBytes: 0 } } },
  pidsMax: { controller: "pids", key: "max", limit: "pids.max", sample: { pids: { max: 0 } } },
} as const;

/** Throws for an event of a limit that this host lacks. */
export function counterOf(dialect: Dialect, event: Exclude<CgroupEvent, "empty">): Counter {
  if (event === "oomKill")
    return { read: (location) => dialect.oomKills(location), watch: (...it) => dialect.watchOomKills(...it) };
  const { controller, key, limit, sample } = FILES[event];
  const reason = dialect.refusal(limit, sample);
  if (reason) throw new UnsupportedLimitError([{ limit: event, reason }]);
  const pathOf = (location: Location): string => `${dialect.directoryOf(location, controller)}/${controller}.events`;
  return {
    read: (location) => fieldOf(dialect.fs.readIfPresent(pathOf(location)), key),
    watch: (location, listener) => dialect.fs.ports.events.watchFile(pathOf(location), listener),
  };
}
