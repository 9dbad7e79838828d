import { isDeepStrictEqual } from "node:util";
import type { Job, Task, TaskGroup } from "@cgwarden/jobspec";
import { BOOKKEEPING, isSupportedDriver, LIMIT_SETTINGS } from "@cgwarden/jobspec/internal";

/** What a new version asks of a running allocation: nothing of its tasks, new limits, or a replacement. */
export type ChangeKind = "none" | "limits" | "destructive";

const PLACEMENT = ["Constraints", "Affinities", "Spreads"];
const LIMITS = ["CPU", "Cores", "MemoryMB", "MemoryMaxMB"] as const;

/** The fields that may change under a running task. Any other replaces it, so that no new block is silently ignored. */
const SAFE_IN_PLACE = {
  job: [
    ...PLACEMENT,
    ...Object.keys(BOOKKEEPING),
    ...["Name", "Region", "Priority", "AllAtOnce", "Datacenters", "NodePool", "Update", "UI", "Stop", "ParentID"],
    ...["NomadTokenID", "VersionTag"],
  ],
  group: [
    ...PLACEMENT,
    ...["Count", "RestartPolicy", "ReschedulePolicy", "Update", "Migrate", "ShutdownDelay", "Disconnect"],
    ...["MaxRunDuration", "Services", "Scaling"],
    ...["StopAfterClientDisconnect", "MaxClientDisconnect", "PreventRescheduleOnLost"],
  ],
  task: [...PLACEMENT, "RestartPolicy", "KillTimeout", "KillSignal", "ShutdownDelay", "Services", "Actions"],
  resources: [...LIMITS, "DiskMB", "IOPS"],
} as const;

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

function byTask(group: TaskGroup, pick: (task: Task) => unknown): unknown {
  return Object.fromEntries(group.Tasks.map((task) => [task.Name, pick(task)]));
}

function configPart({ Config, Driver }: Task, limits: boolean): unknown {
  // An engine fixes a container's device filter when it makes it.
  const isLive = (key: string): boolean =>
    LIMIT_SETTINGS.includes(key) && (key !== "device_rules" || isSupportedDriver(Driver) || Driver === "java");
  return Object.fromEntries(Object.entries(Config ?? {}).filter(([key]) => isLive(key) === limits));
}

/** A field at its zero value is left out too: one client sends `""` or `false` where another sends nothing. */
function without(fields: object, safe: readonly string[]): object {
  return Object.fromEntries(Object.entries(fields).filter(([name, value]) => value && !safe.includes(name)));
}

/** All that is fixed when a task starts. */
function launchOf(job: Job, group: TaskGroup): unknown {
  const { TaskGroups: _groups, Meta: jobMeta, ...jobFields } = job;
  const { Tasks: _tasks, Meta: groupMeta, ...groupFields } = group;
  return {
    job: without(jobFields, SAFE_IN_PLACE.job),
    group: without(groupFields, SAFE_IN_PLACE.group),
    tasks: byTask(group, (task) => ({
      ...without(task, SAFE_IN_PLACE.task),
      Config: configPart(task, false),
      Meta: { ...jobMeta, ...groupMeta, ...task.Meta },
      Resources: without(task.Resources, SAFE_IN_PLACE.resources),
    })),
  };
}

function limitsOf(group: TaskGroup): unknown {
  return byTask(group, (task) => [LIMITS.map((name) => task.Resources[name]), configPart(task, true)]);
}

export function classifyChange(oldJob: Job, oldGroup: TaskGroup, job: Job, group: TaskGroup): ChangeKind {
  if (!sameData(launchOf(oldJob, oldGroup), launchOf(job, group))) return "destructive";
  return sameData(limitsOf(oldGroup), limitsOf(group)) ? "none" : "limits";
}
