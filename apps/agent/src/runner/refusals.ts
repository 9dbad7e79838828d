import { findUnsupported, type Job, type Task, type TaskGroup } from "@cgwarden/jobspec";
import { allServices, findUnknownFields } from "@cgwarden/jobspec/internal";
import type { EventDraft } from "../model/allocation.ts";
import { deniedUsers, describeDenied, isSameUser } from "../model/denied-users.ts";
import { messageOf } from "../model/errors.ts";
import { type LimitSettings, withoutReferences } from "../model/limit-settings.ts";
import { requestedResources } from "../model/placed-task.ts";
import { findDisk } from "./cgroup/disks.ts";
import { taskLimits } from "./cgroup/task-limits.ts";
import { unenforceable } from "./cgroup/unenforceable.ts";
import type { RunnerContext } from "./options.ts";
import { describeUnenforced, events } from "./state/task-events.ts";

const ignored = new WeakMap<TaskGroup, EventDraft[]>();

/** What servers send that is neither honoured nor refused. Looked for once, however many allocations share the group. */
export function ignoredSettings(group: TaskGroup): EventDraft[] {
  const found = ignored.get(group) ?? findIgnored(group);
  ignored.set(group, found);
  return found;
}

function findIgnored(group: TaskGroup): EventDraft[] {
  const unknown = findUnknownFields(group);
  // Servers may give every service an identity, so to refuse one would be to refuse them all.
  const services = allServices(group).flatMap(({ Identity, Name }) => (Identity ? Name : []));
  return [
    ...(unknown.length > 0 ? [events.unknownFields(unknown)] : []),
    ...(services.length > 0 ? [events.unusedIdentities(services)] : []),
  ];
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
