import type { TaskState } from "../api/records.ts";
import { bytes, counted, span } from "../format.ts";
import { type Figure, type History, KEPT_MS } from "./history.ts";

export interface Cause {
  readonly tone: "bad" | "warn" | "calm";
  readonly sentence: string;
  readonly advice?: string;
}

/** Below this share of the time, a wait is no cause worth naming. */
const NOTABLE_PERCENT = 10;
const FEWEST_SECONDS = 2.5;
const MORE_MEMORY = "Raise memory or memory_max in the task's resources, or find what grows.";

/** The one sentence about a task: the gravest cause that its figures and events show. */
export function explain(history: History, state: TaskState | undefined): Cause | undefined {
  return state && (killedForMemory(history, state) ?? (state.State === "running" ? slowed(history) : ended(state)));
}

function killedForMemory({ nowMs }: History, { Events, State }: TaskState): Cause | undefined {
  const kill = Events.findLast(({ Type }) => Type === "Out Of Memory");
  if (!kill) return undefined;
  const agoMs = nowMs - kill.Time / 1e6;
  const nearby = Events.filter(({ Time }) => Math.abs(Time - kill.Time) < 2e9);
  const wasFatal = nearby.some(({ Details }) => Details.oom_killed === "true");
  const isLastWord =
    State !== "running" && Events.findLast(({ Type }) => Type === "Terminated")?.Details.oom_killed === "true";
  if (agoMs > KEPT_MS && !isLastWord) return undefined;
  const [limit, peak] = [Number(kill.Details.memory_limit_bytes), Number(kill.Details.memory_peak_bytes)];
  const what = `${wasFatal ? "Killed" : "One of its processes was killed"} for lack of memory ${span(agoMs)} ago`;
  if (peak < limit * 0.9) {
    const advice = "The node, or the budget of all tasks, ran out. See what else uses memory here.";
    return { tone: "bad", sentence: `${what}, though below its limit of ${bytes(limit)}.`, advice };
  }
  return { tone: "bad", sentence: `${what}${limit ? `, at its limit of ${bytes(limit)}` : ""}.`, advice: MORE_MEMORY };
}

function ended({ State, Failed, Events }: TaskState): Cause | undefined {
  const exit = Events.findLast(({ Type }) => /^Terminated$|Fail/i.test(Type));
  if (!exit || (State === "dead" && !Failed)) return undefined;
  const sentence = `${Failed ? "Failed" : "Waiting to start again"}. ${exit.DisplayMessage.replace(/\.?$/, ".")}`;
  return { tone: Failed ? "bad" : "warn", sentence, advice: "Its events and its stderr may say why." };
}

function slowed({ nowMs, points }: History): Cause | undefined {
  const recent = points.filter(({ atMs }) => atMs > nowMs - 60_000);
  const seconds = recent.reduce((sum, point) => sum + point.seconds, 0);
  if (seconds < FEWEST_SECONDS) return undefined;
  const period = `the last ${seconds > 55 ? "minute" : counted(Math.round(seconds), "second")}`;
  const total = (figure: Figure): number => recent.reduce((sum, point) => sum + (point[figure] ?? 0), 0);
  const mean = (figure: Figure): number =>
    recent.reduce((sum, point) => sum + (point[figure] ?? 0) * point.seconds, 0) / seconds;
  if (total("forksRefused") > 0) {
    const sentence = `Refused a new process ${counted(total("forksRefused"), "time")} in ${period}, by a limit on their number.`;
    return { tone: "bad", sentence, advice: "Raise pids_limit, or find what forks." };
  }
  const throttled = mean("throttledPercent");
  const waits = [
    [throttled, "Held back by its CPU limit", "Raise cpu in the task's resources, or turn off cpu_hard_limit."],
    // The kernel counts throttled time as pressure too.
    [
      mean("cpuPressurePercent") - throttled,
      "Waited for a free CPU",
      "Its cores are busy. Raise cpu, or reserve cores for it.",
    ],
    total("memoryLimitHits") > 0
      ? [mean("memoryPressurePercent"), "Held back by its memory limit", MORE_MEMORY]
      : [
          mean("memoryPressurePercent"),
          "Waited for memory",
          "The node is short of it. See what else uses memory here.",
        ],
    [mean("ioPressurePercent"), "Waited for a disk", "See the task's I/O limits, and what else uses that disk."],
  ] satisfies [number, string, string][];
  const [share, what, advice] = waits.reduce((worst, wait) => (wait[0] > worst[0] ? wait : worst));
  if (share >= NOTABLE_PERCENT)
    return { tone: "warn", sentence: `${what} for ${Math.round(share)}% of ${period}.`, advice };
  const { workingSetBytes: used = 0, memoryLimitBytes: limit, cpuPressurePercent } = recent.at(-1) ?? {};
  if (limit && used > limit * 0.9)
    return {
      tone: "warn",
      sentence: `Uses ${bytes(used)} of its memory limit of ${bytes(limit)}.`,
      advice: MORE_MEMORY,
    };
  // Without pressure figures, nothing can be ruled out.
  if (cpuPressurePercent === undefined) return undefined;
  return { tone: "calm", sentence: `The kernel has hardly held it back in ${period}.` };
}
