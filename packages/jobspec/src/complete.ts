import { completeServices } from "./complete-services.ts";
import * as defaults from "./defaults.ts";
import type { Job } from "./job.ts";
import { readApiJob } from "./parse/json.ts";
import { withPlaces } from "./problems.ts";
import type { Fields } from "./schema/fields.ts";
import { completeTaskData } from "./task-data.ts";

/**
 * Fills in defaults and hands policies down from job to group to task, as Nomad's servers do. It takes a parsed job
 * or any JSON, and throws `JobError` for a wrong type or an unknown field. A completed job comes back the same.
 */
export function completeJob(input: unknown): Job {
  const written = readApiJob(input);
  const job = layered(defaults.JOB, written);
  job.ID ??= "";
  job.Name ??= job.ID;
  for (const name of ["Region", "Namespace", "NodePool", "Priority"] as const) job[name] ||= defaults.JOB[name];
  if (listIn(job, "Datacenters").length === 0) job.Datacenters = ["*"];
  completePlacement(job);
  job.Periodic &&= layered(defaults.PERIODIC, job.Periodic);
  if (job.ParameterizedJob) (job.ParameterizedJob as Fields).Payload ||= "optional";

  const rolls = job.Type === "service" || job.Type === "system";
  // A completed job that does not roll has an update of all zeros.
  const saysNothing = Object.values(job.Update ?? {}).every((value) => value !== null && !value);
  const update = rolls || !saysNothing ? layered(defaults.UPDATE, job.Update) : null;
  job.TaskGroups = listIn(job, "TaskGroups").map((group) => completeGroup(group, job, update));
  const { Stagger, MaxParallel } = update?.MaxParallel ? update : defaults.NO_UPDATE;
  job.Update = { ...defaults.NO_UPDATE, Stagger, MaxParallel };
  delete job.Reschedule;
  delete job.Migrate;
  return job as unknown as Job;
}

/** Later layers win, field by field, except where they hold null. */
function layered(...layers: readonly unknown[]): Fields {
  const result: Fields = {};
  const present = layers.filter(Boolean) as Fields[];
  for (const layer of present) {
    for (const name in layer) result[name] = layer[name] ?? result[name] ?? null;
  }
  return withPlaces(result, ...present);
}

function listIn(object: Fields, name: string): Fields[] {
  return (object[name] ?? []) as Fields[];
}

/** Like Nomad's servers, keeps "none" in one form, so that equal jobs compare equal. */
function dropEmpty(object: Fields, names: readonly string[]): void {
  for (const name of names) if (Object.keys(object[name] ?? [0]).length === 0) object[name] = null;
}

function completePlacement(object: Fields): void {
  for (const each of [...listIn(object, "Affinities"), ...listIn(object, "Spreads")]) each.Weight ??= 50;
  dropEmpty(object, ["Constraints", "Affinities", "Spreads", "Meta"]);
}

function completeNetworks(object: Fields): void {
  for (const network of listIn(object, "Networks")) {
    network.MBits ??= 0;
    dropEmpty(network, ["ReservedPorts", "DynamicPorts"]);
    for (const port of [...listIn(network, "ReservedPorts"), ...listIn(network, "DynamicPorts")])
      port.HostNetwork ||= "default";
  }
  dropEmpty(object, ["Networks"]);
}

function completeGroup(group: Fields, job: Fields, jobUpdate: Fields | null): Fields {
  const type = `${job.Type}`;
  group.Count ??= (group.Scaling as Fields | null)?.Min ?? 1;
  if (group.Scaling) group.Scaling = layered({ Min: group.Count, Enabled: true, Type: "horizontal" }, group.Scaling);
  group.EphemeralDisk = layered(defaults.EPHEMERAL_DISK, group.EphemeralDisk);
  group.RestartPolicy = layered(defaults.restartPolicy(type), group.RestartPolicy);
  if (jobUpdate || group.Update) group.Update = layered(defaults.UPDATE, jobUpdate, group.Update);
  const reschedule = Object.hasOwn(defaults.RESCHEDULE, type) ? defaults.RESCHEDULE[type] : undefined;
  if (reschedule || job.Reschedule || group.ReschedulePolicy) {
    group.ReschedulePolicy = layered(reschedule ?? defaults.NO_RESCHEDULING, job.Reschedule, group.ReschedulePolicy);
  }
  if (type === "service" || job.Migrate || group.Migrate)
    group.Migrate = layered(defaults.MIGRATE, job.Migrate, group.Migrate);
  completePlacement(group);
  completeNetworks(group);
  group.Tasks = listIn(group, "Tasks").map((task) => completeTask(task, group));
  for (const task of [undefined, ...listIn(group, "Tasks")]) completeServices(job, group, task);
  return group;
}

function completeTask(task: Fields, group: Fields): Fields {
  const pinned = (task.Resources as Fields | null)?.Cores ? { CPU: 0 } : null;
  const resources = layered(defaults.RESOURCES, pinned, task.Resources);
  // Nomad takes a task's `disk` and drops it.
  resources.DiskMB = 0;
  completeNetworks(resources);
  task.Resources = resources;
  task.RestartPolicy = layered(group.RestartPolicy, task.RestartPolicy);
  task.KillTimeout ??= defaults.KILL_TIMEOUT;
  const logs = layered(defaults.LOGS, task.LogConfig);
  // Nomad still parses `enabled`, but only `disabled` has any effect.
  delete logs.Enabled;
  task.LogConfig = logs;
  if ((task.Lifecycle as Fields | null)?.Hook === "" && !(task.Lifecycle as Fields).Sidecar) task.Lifecycle = null;
  task.Templates = listIn(task, "Templates").map((written) => {
    const template = layered(defaults.TEMPLATE, written.ChangeMode === "signal" && { ChangeSignal: "SIGHUP" }, written);
    template.ChangeSignal = `${template.ChangeSignal}`.toUpperCase();
    return template;
  });
  completeTaskData(task);
  completePlacement(task);
  dropEmpty(task, ["Env", "Templates"]);
  return task;
}
