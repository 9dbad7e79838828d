import { isDeepStrictEqual } from "node:util";
import type { Job, TaskGroup } from "@cgwarden/jobspec";
import { BOOKKEEPING, LIMIT_SETTINGS } from "@cgwarden/jobspec/internal";

/** What a new version asks of a running allocation: nothing of its tasks, new limits, or a replacement. */
export type ChangeKind = "none" | "limits" | "destructive";

function isEmpty(value: unknown): boolean {
  return value === null || value === undefined || (typeof value === "object" && Object.keys(value).length === 0);
}

/** Absent, `null` and empty are alike: clients differ in which they send. */
function sameData(left: unknown, right: unknown): boolean {
  const plain = (data: unknown): unknown =>
    JSON.parse(JSON.stringify([data], (_key, value: unknown) => (isEmpty(value) ? undefined : value)));
  return isDeepStrictEqual(plain(left), plain(right));
}

export function sameSpec(left: Job, right: Job): boolean {
  return sameData({ ...left, ...BOOKKEEPING }, { ...right, ...BOOKKEEPING });
}

function byTask(group: TaskGroup, pick: (task: TaskGroup["Tasks"][number]) => unknown): unknown {
  return Object.fromEntries(group.Tasks.map((task) => [task.Name, pick(task)]));
}

function configPart(config: Readonly<Record<string, unknown>> | null, limits: boolean): unknown {
  return Object.fromEntries(Object.entries(config ?? {}).filter(([key]) => LIMIT_SETTINGS.includes(key) === limits));
}

/** All that is fixed when a task starts. */
function launchOf(job: Job, group: TaskGroup): unknown {
  const tasks = byTask(group, (task) => {
    const { Driver, User, Env, Templates, Lifecycle, Leader, LogConfig, Resources } = task;
    return {
      ...{ Driver, User, Env, Templates, Lifecycle, Leader, LogConfig },
      config: configPart(task.Config, false),
      meta: { ...job.Meta, ...group.Meta, ...task.Meta },
      networks: Resources.Networks,
      secrets: Resources.SecretsMB ?? 0,
    };
  });
  return { tasks, networks: group.Networks, disk: group.EphemeralDisk };
}

function limitsOf(group: TaskGroup): unknown {
  return byTask(group, ({ Config, Resources: { CPU, Cores, MemoryMB, MemoryMaxMB } }) => ({
    ...{ CPU, Cores, MemoryMB, MemoryMaxMB },
    config: configPart(Config, true),
  }));
}

export function classifyChange(oldJob: Job, oldGroup: TaskGroup, job: Job, group: TaskGroup): ChangeKind {
  if (!sameData(launchOf(oldJob, oldGroup), launchOf(job, group))) return "destructive";
  return sameData(limitsOf(oldGroup), limitsOf(group)) ? "none" : "limits";
}
