import type { Stall } from "@cgwarden/core";
import { totalIo } from "../../access/usage-meter.ts";
import { wallTime } from "../../util/steady-clock.ts";
import { scaled } from "../../wire/allocation-stats.ts";
import type { TaskReport } from "../../wire/task-report.ts";
import type { ApiContext } from "../route.ts";
import { type Definition, type Family, measure, type Subject } from "./family.ts";

const HISTORY: readonly Definition<TaskReport>[] = [
  ["restart", "untyped", "Restarts of the task.", (task) => task.restarts],
  ["oom_killed", "untyped", "Processes of the task that were killed for memory.", (task) => task.oomKills],
];

const MEMORY: readonly Definition<TaskReport>[] = [
  ["rss", "gauge", "Anonymous memory, in bytes.", ({ stats }) => stats.memory?.anonBytes],
  ["cache", "gauge", "Page cache, in bytes.", ({ stats }) => stats.memory?.fileBytes],
  ["swap", "gauge", "Swap in use, in bytes.", ({ stats }) => stats.memory?.swapBytes],
  ["usage", "gauge", "All memory charged to the task, in bytes.", ({ stats }) => stats.memory?.usageBytes],
  ["max_usage", "gauge", "The peak of that charge, in bytes.", ({ stats }) => stats.memory?.peakBytes],
  ["allocated", "gauge", "The task's memory, in bytes.", (task) => task.memoryBytes],
  ["max_allocated", "gauge", "The task's hard memory limit, in bytes.", (task) => task.memoryLimitBytes],
];

function cpu(mhzPerCore: number): readonly Definition<TaskReport>[] {
  return [
    ["total_percent", "gauge", "CPU use, in percent of one core.", ({ rates }) => rates.cpuPercent],
    ["user", "gauge", "CPU use in user mode, in percent of one core.", ({ rates }) => rates.userPercent],
    ["system", "gauge", "CPU use in the kernel, in percent of one core.", ({ rates }) => rates.systemPercent],
    ["total_ticks", "gauge", "CPU use, in MHz.", ({ rates }) => scaled(rates.cpuPercent, mhzPerCore / 100)],
    ["allocated", "gauge", "The task's CPU, in MHz.", (task) => task.cpuMHz],
    [
      "throttled_periods",
      "gauge",
      "Periods in which the task hit its quota.",
      ({ stats }) => stats.cpu?.throttledPeriods,
    ],
    [
      "throttled_time",
      "gauge",
      "Time throttled, in nanoseconds.",
      ({ stats }) => scaled(stats.cpu?.throttledMicros, 1000),
    ],
  ];
}

const OURS: readonly Definition<TaskReport>[] = [
  ["cpu_seconds_total", "counter", "CPU time used.", ({ stats }) => scaled(stats.cpu?.usageMicros, 1e-6)],
  ["cpu_periods_total", "counter", "Quota periods in which the task ran.", ({ stats }) => stats.cpu?.periods],
  ["pids", "gauge", "Processes and threads.", ({ stats }) => stats.pids?.current],
  ["io_read_bytes_total", "counter", "Bytes read from disks.", ({ stats }) => totalIo(stats, "readBytes")],
  ["io_written_bytes_total", "counter", "Bytes written to disks.", ({ stats }) => totalIo(stats, "writeBytes")],
];

const PRESSURE: readonly Definition<Stall>[] = [
  ["stalled_seconds_total", "counter", "Time that some or all processes waited.", (stall) => stall.totalMicros / 1e6],
];

export function taskMetrics(reports: readonly TaskReport[], { node, state, mhzPerCore }: ApiContext): Family[] {
  const host = node.Name;
  const tasks = reports.map((facts) => {
    const { allocationId: alloc_id, job, namespace, task, group: task_group } = facts;
    return { labels: { alloc_id, host, job, namespace, task, task_group }, facts };
  });
  const live = tasks.filter(({ facts }) => facts.state === "running");
  const created: Definition<TaskReport> = [
    "created_timestamp_seconds",
    "gauge",
    "When the task's allocation was placed.",
    ({ allocationId }) => {
      const allocation = state.allocation(allocationId);
      return allocation && Math.floor(wallTime(allocation.createdAtMs) / 1000);
    },
  ];
  return [
    ...measure("nomad.client.allocs", HISTORY, tasks),
    ...measure("cgwarden.task", [created], tasks),
    ...measure("nomad.client.allocs.memory", MEMORY, live),
    ...measure("nomad.client.allocs.cpu", cpu(mhzPerCore), live),
    ...measure("cgwarden.task", OURS, live),
    ...measure("cgwarden.task.pressure", PRESSURE, live.flatMap(stallsOf)),
  ];
}

function stallsOf({ labels, facts }: Subject<TaskReport>): Subject<Stall>[] {
  return Object.entries(facts.stats.pressure ?? {}).flatMap(([resource, pressure]) =>
    (["some", "full"] as const).flatMap((kind) => {
      const stall = pressure?.[kind];
      return stall ? [{ labels: { ...labels, resource, kind }, facts: stall }] : [];
    }),
  );
}
