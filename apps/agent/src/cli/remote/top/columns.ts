import type { TaskReport } from "../../../wire/task-report.ts";
import { printable } from "../../shared/terminal.ts";
import type { SortKey } from "./sort-keys.ts";

/** A task, or a cgroup, which has a `path`. */
export type Row = Pick<TaskReport, "stats" | "rates" | "memoryLimitBytes" | "oomKills"> &
  Partial<Pick<TaskReport, "allocationId" | "namespace" | "job" | "group" | "task" | "state" | "restarts">> & {
    readonly path?: string;
  };

export interface Column {
  readonly heading: string;
  /** The higher, the sooner it gives way in a narrow terminal. */
  readonly rank: number;
  readonly sortKey?: SortKey;
  readonly alignLeft?: boolean;
  readonly isForTasks?: boolean;
  /** A bar is drawn only in a terminal. */
  readonly isBar?: boolean;
  text(task: Row): string;
  /** How near to trouble the task is, from 0 to 1. */
  alarm?(task: Row): number;
}

const UNKNOWN = "-";
const BAR_CELLS = 10;

export const NAME: Column = {
  heading: "JOB/TASK",
  rank: 0,
  sortKey: "name",
  alignLeft: true,
  text: (task) => printable(task.path ?? `${task.job}/${task.task}`),
};

export const COLUMNS: readonly Column[] = [
  {
    heading: "ALLOC",
    rank: 5,
    alignLeft: true,
    isForTasks: true,
    text: (task) => printable(task.allocationId?.slice(0, 8) ?? ""),
  },
  NAME,
  { heading: "STATE", rank: 14, alignLeft: true, isForTasks: true, text: (task) => printable(task.state ?? "") },
  { heading: "CPU%", rank: 0, sortKey: "cpu", text: ({ rates }) => percent(rates.cpuPercent) },
  { heading: "", rank: 11, isBar: true, text: ({ rates }) => bar((rates.cpuPercent ?? 0) / 100) },
  {
    heading: "THR%",
    rank: 8,
    sortKey: "throttle",
    text: ({ rates }) => percent(rates.throttledPercent),
    alarm: ({ rates }) => (rates.throttledPercent ? 0.8 : 0),
  },
  { heading: "MEM", rank: 0, sortKey: "memory", text: (task) => bytes(memoryOf(task)), alarm: memoryShare },
  { heading: "LIMIT", rank: 2, text: (task) => bytes(task.memoryLimitBytes) },
  { heading: "", rank: 7, isBar: true, text: (task) => bar(memoryShare(task)), alarm: memoryShare },
  { heading: "PEAK", rank: 10, text: ({ stats }) => bytes(stats.memory?.peakBytes) },
  { heading: "PIDS", rank: 9, sortKey: "pids", text: ({ stats }) => String(stats.pids?.current ?? UNKNOWN) },
  {
    heading: "IO R/W",
    rank: 12,
    sortKey: "io",
    text: ({ rates }) => `${bytes(rates.readBytesPerSecond)}/${bytes(rates.writeBytesPerSecond)}`,
  },
  {
    heading: "PSI C/M/I",
    rank: 13,
    sortKey: "stall",
    text: (task) =>
      stallsOf(task)
        .map((stall) => stall?.toFixed(0) ?? UNKNOWN)
        .join("/"),
  },
  { heading: "OOM", rank: 3, sortKey: "oom", text: (task) => String(task.oomKills), alarm: (task) => task.oomKills },
  { heading: "RESTARTS", rank: 1, isForTasks: true, text: (task) => String(task.restarts) },
  // Scripts count the columns from the left, so new ones go last.
  { heading: "GROUP", rank: 4, alignLeft: true, isForTasks: true, text: (task) => printable(task.group ?? "") },
  { heading: "NAMESPACE", rank: 6, alignLeft: true, isForTasks: true, text: (task) => printable(task.namespace ?? "") },
];

const WEIGHTS: Readonly<Record<SortKey, (task: Row) => number | undefined>> = {
  cpu: ({ rates }) => rates.cpuPercent,
  memory: memoryOf,
  throttle: ({ rates }) => rates.throttledPercent,
  pids: ({ stats }) => stats.pids?.current,
  io: ({ rates }) => (rates.readBytesPerSecond ?? 0) + (rates.writeBytesPerSecond ?? 0),
  stall: (task) => Math.max(...stallsOf(task).map((stall) => stall ?? 0)),
  oom: (task) => task.oomKills,
  name: () => 0,
};

/** The heaviest first. Equals keep one order, so that rows do not jump. */
export function sortTasks(tasks: readonly Row[], key: SortKey): Row[] {
  const weigh = (task: Row): number => WEIGHTS[key](task) ?? -1;
  const label = (task: Row): string => task.path ?? `${task.job}\0${task.task}\0${task.allocationId}`;
  return tasks.toSorted((one, other) => weigh(other) - weigh(one) || (label(one) < label(other) ? -1 : 1));
}

export function memoryOf({ stats }: Row): number | undefined {
  return stats.memory?.usageBytes ?? stats.memory?.anonBytes;
}

function memoryShare(task: Row): number {
  return task.memoryLimitBytes ? (memoryOf(task) ?? 0) / task.memoryLimitBytes : 0;
}

function stallsOf({ stats: { pressure } }: Row): (number | undefined)[] {
  return [pressure?.cpu, pressure?.memory, pressure?.io].map((one) => one?.some.avg10);
}

function percent(value: number | undefined): string {
  return value?.toFixed(1) ?? UNKNOWN;
}

/** One word, so that `awk` can split a row. */
export function bytes(value: number | undefined): string {
  if (value === undefined) return UNKNOWN;
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, value)) / 10));
  const amount = value / 1024 ** power;
  return `${amount.toFixed(amount < 10 && power > 0 ? 1 : 0)}${["", "K", "M", "G", "T"][power]}`;
}

function bar(share: number): string {
  const filled = Math.round(Math.min(1, share) * BAR_CELLS);
  return `[${"|".repeat(filled).padEnd(BAR_CELLS)}]`;
}
