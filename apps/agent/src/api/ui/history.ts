import { setTimeout as sleep } from "node:timers/promises";
import type { Stats } from "@cgwarden/core";
import type { RunningAllocation } from "../../ports/node-runner.ts";
import { findTask } from "../../wire/tasks.ts";
import type { Call } from "../route.ts";
import { findRunning } from "../routes/lookup.ts";
import { type Point, pointBetween } from "./point.ts";

const STEP_MS = 1000;
const KEPT_MS = 600_000;
const MOST_WATCHED = 32;

interface Watch {
  askedAtMs: number;
  readonly points: Point[];
}

/** The one that was asked for longest ago comes first. */
const watches = new Map<string, Watch>();

/** A task's figures, a point a second. They are taken from the first request until ten minutes after the last. */
export function readHistory(call: Call): object {
  const running = findRunning(call);
  const task = findTask(running.allocation, call.query.text("task")).Name;
  const since = call.query.count("since") ?? 0;
  const key = `${running.allocation.ID}/${task}`;
  const known = watches.get(key);
  const watch = known ?? { askedAtMs: 0, points: [] };
  watch.askedAtMs = performance.now();
  watches.delete(key);
  watches.set(key, watch);
  for (const old of [...watches.keys()].slice(0, -MOST_WATCHED)) watches.delete(old);
  if (!known) {
    const isWanted = (): boolean => watches.get(key) === watch && performance.now() - watch.askedAtMs < KEPT_MS;
    record(running, task, watch.points, isWanted)
      .catch((error: unknown) => call.agent.log.warn("cannot read a task's figures", { task: key, error }))
      .finally(() => watches.get(key) === watch && watches.delete(key));
  }
  return { nowMs: Date.now(), points: watch.points.filter(({ atMs }) => atMs > since) };
}

async function record(
  running: RunningAllocation,
  task: string,
  points: Point[],
  isWanted: () => boolean,
): Promise<void> {
  const currentRun = (): number | undefined => {
    const state = running.state.TaskStates[task];
    return state?.State === "running" ? state.startedAtMs : undefined;
  };
  let before: { run: number; atMs: number; stats: Stats } | undefined;
  for (; isWanted(); await sleep(STEP_MS, undefined, { ref: false })) {
    const run = currentRun();
    if (run === undefined) continue;
    const stats = (await running.stats())[task];
    const atMs = performance.now();
    const limits = (await running.cgroup(task))?.limits ?? {};
    if (!stats || run !== currentRun()) continue;
    // No rate spans the pause between two runs.
    const earlier = before?.run === run ? before : { stats: {}, atMs };
    points.push(pointBetween(earlier.stats, stats, limits, (atMs - earlier.atMs) / 1000, Date.now()));
    if (points.length > KEPT_MS / STEP_MS) points.shift();
    before = { run, atMs, stats };
  }
}
