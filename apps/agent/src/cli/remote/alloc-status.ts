import { allPorts } from "../../model/allocation.ts";
import { UserError } from "../../model/errors.ts";
import { formatBytes, formatDuration } from "../../model/units.ts";
import type { AllocationStub, WireAllocation } from "../../wire/allocation.ts";
import type { TaskReport } from "../../wire/task-report.ts";
import type { WireTaskState } from "../../wire/tasks.ts";
import { printChecks, readChecks } from "./alloc-checks.ts";
import { ApiClient, unlessAbsent } from "./api-client.ts";
import { describeLimits } from "./describe-limits.ts";
import { type AllocationChoice, findAllocation, newestFirst } from "./find.ts";
import {
  ago,
  localTime,
  printAllocations,
  printFacts,
  printHeading,
  printJson,
  printTable,
  shortId,
  type ViewOptions,
} from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";
import { stderrTail } from "./stderr-tail.ts";
import { failuresOf } from "./trouble.ts";

export async function showAllocations(
  name: string | undefined,
  options: ConnectionOptions & ViewOptions & AllocationChoice,
): Promise<void> {
  const api = new ApiClient(options);
  if (name === undefined) {
    if (options.group !== undefined) throw new UserError("--group needs --job and a job.");
    const all = newestFirst(await api.get<AllocationStub[]>("allocations"));
    return options.json ? printJson(all) : printAllocations(all, options);
  }
  const allocation = await findAllocation(api, name, options);
  // Nomad itself has no such route, and a collected allocation has nothing to report.
  const reports = (await unlessAbsent(api.get<TaskReport[]>(`cgwarden/allocation/${allocation.ID}/tasks`))) ?? [];
  if (options.json) return printJson({ ...allocation, TaskReports: reports });
  printSummary(allocation, options);
  // Its node may be down, which must not hide the rest.
  const checks =
    allocation.ClientStatus === "running" ? Object.values(await readChecks(api, allocation.ID).catch(() => ({}))) : [];
  if (checks.length > 0) {
    printHeading("Checks");
    printChecks(checks, options);
  }
  for (const [task, state] of Object.entries(allocation.TaskStates ?? {})) {
    printHeading(`Task "${task}" is ${state.State}${state.Failed ? " (failed)" : ""}`);
    printTask(
      state,
      reports.find((report) => report.task === task),
    );
    const tail = failuresOf(state).length > 0 ? await stderrTail(api, allocation, task) : "";
    if (tail) process.stdout.write(`\n${tail}`);
  }
}

function printSummary(allocation: WireAllocation, view: ViewOptions): void {
  const explained = (status: string, description: string): string =>
    description ? `${status}: ${description}` : status;
  const health = allocation.DeploymentStatus?.Healthy;
  const ports = allPorts(allocation.AllocatedResources);
  printFacts([
    ["ID", allocation.ID],
    ["Name", allocation.Name],
    ["Job", `${allocation.JobID} (version ${allocation.Job.Version})`],
    ["Node", allocation.NodeName],
    ["Status", explained(allocation.ClientStatus, allocation.ClientDescription)],
    ["Desired", explained(allocation.DesiredStatus, allocation.DesiredDescription)],
    ["Health", typeof health === "boolean" ? (health ? "healthy" : "unhealthy") : undefined],
    ["Ports", ports.map((port) => `${port.Label} ${port.HostIP}:${port.Value}`).join(", ")],
    ["Address", allocation.NetworkStatus?.Address],
    ["Replaces", shortId(allocation.PreviousAllocation, view)],
    ["Replaced by", shortId(allocation.NextAllocation, view)],
    ["Created", ago(allocation.CreateTime)],
  ]);
}

function printTask(state: WireTaskState, report: TaskReport | undefined): void {
  printFacts([
    ["Started", localTime(state.StartedAt)],
    ["Finished", localTime(state.FinishedAt)],
    ["Restarts", state.Restarts],
    ...(report ? describeUsage(report) : []),
  ]);
  if (report?.cgroup) {
    printHeading("Limits, read back from the kernel");
    printFacts([["Cgroup", report.cgroup.path], ...describeLimits(report.cgroup.limits)]);
  } else if (report?.state === "running") {
    printHeading("The task has no cgroup, so no limit is enforced");
  }
  printHeading("Recent Events");
  const rows = (state.Events ?? []).map((event) => [localTime(event.Time), event.Type, event.DisplayMessage]);
  printTable(["Time", "Type", "Description"], rows.reverse());
}

function describeUsage({ stats, rates, state, oomKills }: TaskReport): [string, string | number | undefined][] {
  const now = <T>(value: T): T | undefined => (state === "running" ? value : undefined);
  const list = (...parts: [number | undefined, (value: number) => string][]): string =>
    parts.flatMap(([value, format]) => (value === undefined ? [] : [format(value)])).join(", ");
  const { cpu, memory, pressure } = stats;
  const stalls = Object.entries(now(pressure) ?? {}).map(
    ([resource, { some }]) => `${resource} ${some.avg10.toFixed(1)}%`,
  );
  return [
    [
      "CPU",
      list(
        [now(rates.cpuPercent), (percent) => `${percent.toFixed(1)}% of a core`],
        [cpu?.usageMicros, (micros) => `${formatDuration(micros / 1000)} in all`],
        [cpu?.throttledMicros || undefined, (micros) => `throttled for ${formatDuration(micros / 1000)}`],
      ),
    ],
    [
      "Memory",
      list(
        [now(memory?.usageBytes ?? memory?.anonBytes), formatBytes],
        [memory?.peakBytes, (bytes) => `peak ${formatBytes(bytes)}`],
        [now(memory?.swapBytes) || undefined, (bytes) => `swap ${formatBytes(bytes)}`],
      ),
    ],
    ["OOM kills", oomKills || undefined],
    ["Pids", now(stats.pids?.current)],
    ["Pressure", stalls.join(", ")],
  ];
}
