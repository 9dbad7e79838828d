import type { Allocation, TaskState } from "../../model/allocation.ts";
import { groupOf } from "../../model/placed-task.ts";
import type { RunningAllocation } from "../../ports/node-runner.ts";

/** One task, over all of its runs and replacements. What was not measured is absent. */
export interface TaskSummary {
  readonly task: string;
  readonly status: "complete" | "failed" | "out of memory" | "stopped";
  readonly exitCode?: number;
  readonly restarts: number;
  readonly peakMemoryBytes?: number;
  readonly cpuMicros?: number;
}

/** The task's name, with its group and its index only where the job has others of that name. */
export function labelOf(allocation: Allocation, task: string): string {
  const namesakes = allocation.Job.TaskGroups.filter(({ Tasks }) => Tasks.some(({ Name }) => Name === task));
  const index = groupOf(allocation).Count > 1 ? `.${/(\d+)]$/.exec(allocation.Name)?.[1]}` : "";
  return `${namesakes.length > 1 ? `${allocation.TaskGroup}.` : ""}${task}${index}`;
}

/** `allocations` are oldest first, so that a replacement's end is the one that counts. */
export async function summarize(allocations: readonly RunningAllocation[]): Promise<TaskSummary[]> {
  const summaries = new Map<string, TaskSummary>();
  for (const running of allocations) {
    const readings = new Map(Object.entries(await running.stats()));
    for (const [name, state] of Object.entries(running.state.TaskStates)) {
      const task = labelOf(running.allocation, name);
      const earlier = summaries.get(task);
      const stats = readings.get(name);
      summaries.set(task, {
        task,
        ...endOf(state),
        restarts: state.Restarts + (earlier ? earlier.restarts + 1 : 0),
        peakMemoryBytes: combine(earlier?.peakMemoryBytes, stats?.memory?.peakBytes, Math.max),
        cpuMicros: combine(earlier?.cpuMicros, stats?.cpu?.usageMicros, (a, b) => a + b),
      });
    }
  }
  return [...summaries.values()];
}

function endOf({ Events, Failed }: TaskState): Pick<TaskSummary, "status" | "exitCode"> {
  const exit = Events.findLast(({ Type }) => Type === "Terminated");
  const exitCode = exit && Number(exit.Details.exit_code);
  if (Failed) return { status: exit?.Details.oom_killed === "true" ? "out of memory" : "failed", exitCode };
  return { status: exitCode === 0 && Events.at(-1) === exit ? "complete" : "stopped", exitCode };
}

function combine(
  a: number | undefined,
  b: number | undefined,
  both: (a: number, b: number) => number,
): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : both(a, b);
}
