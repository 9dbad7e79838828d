import { setTimeout as sleep } from "node:timers/promises";
import { type InspectedCgroup, inspectCgroup, type KernelPorts, type Stats } from "@cgwarden/cgroups";
import { errnoOf } from "@cgwarden/core/util";
import { ratesBetween, WINDOW_MS } from "../../../access/usage-meter.ts";
import type { Row } from "./columns.ts";

/** Each call gives a row for the cgroup at `path`, then one for each below it. */
export async function readerOfCgroups(path: string, ports?: KernelPorts): Promise<() => Promise<Row[]>> {
  const top = await inspectCgroup({ path, ports });
  let earlier = { atMs: 0, stats: new Map<string, Stats>() };

  async function walk(cgroup: InspectedCgroup, ceiling: number, seconds: number): Promise<Row[]> {
    const [stats, { memory }, children] = await Promise.all([
      cgroup.stats(),
      cgroup === top ? cgroup.effectiveLimits() : cgroup.limits(),
      cgroup.children(),
    ]);
    const limit = typeof memory?.maxBytes === "number" ? Math.min(memory.maxBytes, ceiling) : ceiling;
    const rates = ratesBetween(earlier.stats.get(cgroup.path) ?? {}, stats, seconds);
    const memoryLimitBytes = Number.isFinite(limit) ? limit : undefined;
    const rows: Row[][] = [
      [{ path: cgroup.path, stats, rates, memoryLimitBytes, oomKills: stats.memory?.oomKills ?? 0 }],
    ];
    for (const child of children) rows.push(await walk(child, limit, seconds).catch(unlessGone));
    return rows.flat();
  }

  async function read(): Promise<Row[]> {
    const atMs = performance.now();
    const rows = await walk(top, Number.POSITIVE_INFINITY, (atMs - earlier.atMs) / 1000);
    earlier = { atMs, stats: new Map(rows.map((row) => [row.path as string, row.stats])) };
    return rows;
  }

  await read();
  await sleep(WINDOW_MS.shortest);
  return read;
}

function unlessGone(error: unknown): Row[] {
  if (errnoOf(error) === "ENOENT") return [];
  throw error;
}
