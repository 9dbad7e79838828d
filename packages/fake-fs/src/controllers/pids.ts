import { type Cgroup, defineState } from "../cgroup.ts";
import { fail } from "../errno.ts";
import { parseSigned } from "../parse.ts";
import { belowRoot, type Controller } from "./file.ts";

const PID_LIMIT = 4_194_304;

const stateOf = defineState("pids", () => ({ max: Number.POSITIVE_INFINITY, refusals: 0 }));

export function checkRoomForFork(cgroup: Cgroup): void {
  const governor = cgroup.governor("pids");
  const isFull = (each: Cgroup): boolean =>
    Number.isFinite(stateOf(each).max) && each.allProcesses().length >= stateOf(each).max;
  const full = governor.lineage().find(isFull);
  if (!full) return;
  // Before Linux 6.11, and on v1, it counts where the fork was and not where the limit is.
  for (const each of governor.isV2 && cgroup.machine.profile.since(6, 11) ? full.lineage() : [governor])
    stateOf(each).refusals++;
  governor.changed();
  fail("EAGAIN");
}

const files = belowRoot({
  "pids.max": {
    read: (cgroup) => (Number.isFinite(stateOf(cgroup).max) ? stateOf(cgroup).max : "max"),
    write(cgroup, text) {
      const max = text.trim() === "max" ? Number.POSITIVE_INFINITY : Number(parseSigned(text.trim()));
      if (max < 0 || (Number.isFinite(max) && max > PID_LIMIT)) fail("EINVAL");
      stateOf(cgroup).max = max;
    },
  },
  "pids.current": { read: (cgroup) => cgroup.allProcesses().length },
  "pids.events": { read: (cgroup) => `max ${stateOf(cgroup).refusals}` },
});

export const pids: Controller = { v1: files, v2: files };
