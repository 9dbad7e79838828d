import type { Drift, Limits } from "@cgwarden/core";
import type { Tree } from "../tree/tree.ts";
import { describeDevices, findDrift, writeLive } from "./apply.ts";
import type { Position } from "./position.ts";

/** Puts back what differs from `limits` in a group whose directories are there, and returns what did. */
export async function mend(tree: Tree, position: Position, limits: Limits, applied: Limits): Promise<Drift[]> {
  const { devices } = tree.dialect;
  const drift = position.coreDrift(limits);
  if (drift.length > 0 || limits.cpuset?.mems) await position.place(limits, applied);
  drift.push(...((await position.settleShare?.()) ?? []));

  const { location } = position;
  const wrong = findDrift(tree, location, limits);
  if (wrong.length > 0) await writeLive(tree, wrong);
  drift.push(...wrong.flatMap((it) => (it.isAdvice && tree.fs.read(it.path) === it.drift.found ? [] : it.drift)));
  for (const protection of position.protections)
    if (wrong.some(({ limit }) => limit === `memory.${protection.limit}`))
      await tree.locked(() => protection.recount());

  const found = limits.devices && devices.difference(location, limits.devices, applied.devices);
  if (limits.devices && found !== undefined) {
    await devices.set(location, limits.devices, applied.devices);
    drift.push({ limit: "devices", found, restored: describeDevices(limits.devices) });
  }
  return drift;
}
