import { messageOf } from "../../model/errors.ts";
import { events } from "../state/task-events.ts";
import type { TaskRunner } from "../task/task-runner.ts";

/** Applies a task's changed limits to its cgroup. A task that has none yet gets them at its start. */
export async function updateLimits(task: TaskRunner): Promise<void> {
  const { workload, record } = task;
  if (record.finished || !workload.cgroup) return;
  try {
    if (await workload.updateLimits()) task.emit(events.limitsUpdated());
  } catch (error) {
    // Such as v1 refusing a memory limit below what is in use. The task must not run on under the old limits.
    if (task.process) task.restart(events.updateFailure(messageOf(error)));
  }
}

export async function repairDrift(task: TaskRunner, warn: (message: string) => void): Promise<void> {
  const { workload } = task;
  if (!workload.cgroup || !task.process) return;
  try {
    const drift = await workload.cgroup.repair(
      () => workload.limits(),
      () => task.process?.pid,
    );
    if (drift.length > 0) task.emit(events.driftRepaired(drift));
  } catch (error) {
    warn(`cannot put back the limits of ${workload.runId}: ${messageOf(error)}`);
  }
}
