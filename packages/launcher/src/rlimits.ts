import type { LaunchOptions, Rlimit } from "@cgwarden/core/launch";
import { LaunchError } from "@cgwarden/core/launch";
import { struct64, type Table } from "./table.ts";

/** In the kernel's order. */
const NAMES =
  "cpu fsize data stack core rss nproc nofile memlock as locks sigpending msgqueue nice rtprio rttime".split(" ");

export function setRlimits(table: Table, rlimits: LaunchOptions["rlimits"] = {}): void {
  for (const [name, limit] of Object.entries<Rlimit | undefined>(rlimits)) {
    if (limit === undefined) continue;
    const amounts = [limit.soft, limit.hard];
    if (!NAMES.includes(name) || !amounts.every((it) => it === "max" || (Number.isSafeInteger(it) && it >= 0))) {
      const wanted = `one of ${NAMES.join(", ")}, with soft and hard each a whole number or "max"`;
      throw new LaunchError(`the rlimit ${name} must be ${wanted}`, { code: "EINVAL" });
    }
    const value = struct64(...amounts.map((amount) => (amount === "max" ? -1 : amount)));
    table.add(`set the rlimit ${name} to ${amounts.join(":")}`, "prlimit64", [0, NAMES.indexOf(name), value, 0]);
  }
}
