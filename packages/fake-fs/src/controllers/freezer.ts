import type { Cgroup } from "../cgroup.ts";
import { fail } from "../errno.ts";
import { belowRoot, type Controller } from "./file.ts";

export function isFrozen(cgroup: Cgroup): boolean {
  return cgroup.freezing && cgroup.allProcesses().every((process) => process.frozen);
}

export function requestFreeze(cgroup: Cgroup, frozen: boolean): void {
  cgroup.freezeRequested = frozen;
  for (const process of cgroup.allProcesses()) process.followFreezer();
  for (const each of cgroup.subtree()) each.changed();
}

export const freezer: Controller = {
  v1: belowRoot({
    "freezer.state": {
      read: (cgroup) => (isFrozen(cgroup) ? "FROZEN" : cgroup.freezing ? "FREEZING" : "THAWED"),
      write(cgroup, text) {
        if (!["FROZEN", "THAWED"].includes(text.trim())) fail("EINVAL");
        requestFreeze(cgroup, text.trim() === "FROZEN");
      },
    },
    "freezer.self_freezing": { read: (cgroup) => Number(cgroup.freezeRequested) },
    "freezer.parent_freezing": { read: (cgroup) => Number(cgroup.parent?.freezing) },
  }),
};
