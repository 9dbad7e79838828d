import { findUnsupported, type Job, type Task, type TaskGroup } from "@cgwarden/jobspec";
import { findUnknownFields } from "@cgwarden/jobspec/internal";
import { deniedUsers, describeDenied, isSameUser } from "../model/denied-users.ts";
import { messageOf } from "../model/errors.ts";
import { type LimitSettings, withoutReferences } from "../model/limit-settings.ts";
import { requestedResources } from "../model/placed-task.ts";
import { findDisk } from "./cgroup/disks.ts";
import { taskLimits } from "./cgroup/task-limits.ts";
import { unenforceable } from "./cgroup/unenforceable.ts";
import type { RunnerContext } from "./options.ts";
import { describeUnenforced } from "./state/task-events.ts";

const unknownFields = new WeakMap<TaskGroup, string[]>();

/** Looked for once, however many allocations share the group. */
export function unknownFieldsOf(group: TaskGroup): string[] {
  const found = unknownFields.get(group) ?? findUnknownFields(group);
  unknownFields.set(group, found);
  return found;
}

/** Why this node cannot run `group` as written, all at once. */
export function groupRefusals(context: RunnerContext, job: Job, group: TaskGroup): string[] {
  const missingFeatures = findUnsupported(job, { group, features: context.features.supported });
  if (missingFeatures.length > 0) return missingFeatures.map(({ message }) => message);
  return group.Tasks.flatMap((task) =>
    taskRefusals(context, task).map((reason) => `task ${JSON.stringify(task.Name)}: ${reason}`),
  );
}

function taskRefusals(context: RunnerContext, task: Task): string[] {
  try {
    const driver = context.features.driverEntry(task);
    const config = driver.readConfig(task);
    const isDenied = deniedUsers(task, context.config.client).some((user) => isSameUser(user, task.User));
    return [
      ...(isDenied ? [describeDenied(task.User)] : []),
      ...driver.refusals(task, config, context.features.context),
      ...limitRefusals(context, task, config),
    ];
  } catch (error) {
    return [messageOf(error)];
  }
}

function limitRefusals(context: RunnerContext, task: Task, settings: LimitSettings): string[] {
  if (context.enforcement.bestEffort) return [];
  const limits = taskLimits({
    resources: requestedResources(task),
    coreCount: task.Resources.Cores,
    config: withoutReferences(settings),
    mhzPerCore: context.mhzPerCore,
    findDisk,
  });
  const refused = unenforceable(context, task, limits);
  return refused.length > 0 ? [`cannot enforce ${describeUnenforced(refused)} (--best-effort runs it anyway)`] : [];
}
