import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "@cgwarden/jobspec";
import { UserError } from "../../model/errors.ts";
import type { AllocationStub } from "../../wire/allocation.ts";
import { CommandFailure } from "../shared/failure.ts";
import { printable } from "../shared/terminal.ts";
import { ApiClient } from "./api-client.ts";
import { readDuration } from "./duration.ts";
import { findJobToChange, type JobAddress } from "./find.ts";
import { follow, refuseUnplaced } from "./monitor.ts";
import { say, shortId } from "./print.ts";
import type { Written } from "./rollout.ts";
import type { ConnectionOptions } from "./settings.ts";
import { isLive } from "./trouble.ts";

export interface RestartOptions extends ConnectionOptions {
  /** A count, or a percentage. */
  readonly batchSize: string;
  readonly batchWait?: string;
  readonly group?: readonly string[];
  readonly task?: readonly string[];
  readonly allTasks?: boolean;
  readonly reschedule?: boolean;
  readonly shutdownDelay: boolean;
}

/** Whether an allocation is back, by the job's latest list of them. */
type IsBack = (allocations: readonly AllocationStub[]) => boolean | Promise<boolean>;

/** A batch starts once the last runs again, and the first failure ends the command. */
export async function restartJob(prefix: string, options: RestartOptions): Promise<void> {
  if ([options.task, options.allTasks, options.reschedule].filter(Boolean).length > 1) {
    throw new UserError("Give only one of --task, --all-tasks and --reschedule.");
  }
  if (!options.shutdownDelay && !options.reschedule) throw new UserError("--no-shutdown-delay needs --reschedule.");
  const pauseMs = readDuration("--batch-wait", options.batchWait ?? "0") / 1e6;
  const api = new ApiClient(options);
  const job = await findJobToChange(api, prefix);
  checkNames(await api.get<Job>(job.path, job.scope), options);
  const waiting = (await api.get<AllocationStub[]>(`${job.path}/allocations`, job.scope))
    .filter((one) => one.DesiredStatus === "run" && one.ClientStatus === "running")
    .filter((one) => (options.group?.includes(one.TaskGroup) ?? true) && tasksToRestart(one, options).length > 0)
    .sort((one, other) => one.Name.localeCompare(other.Name, "en", { numeric: true }));
  const total = waiting.length;
  const number = Number.parseInt(options.batchSize, 10);
  const size = options.batchSize.endsWith("%") ? Math.ceil((total * number) / 100) : number;
  while (waiting.length > 0) {
    const batch = waiting.splice(0, size);
    const sinceNanoseconds = Date.now() * 1e6;
    say(`${options.reschedule ? "Replacing" : "Restarting"} ${batch.map(({ Name }) => Name).join(", ")}`);
    const checks = await Promise.all(
      batch.map((one) => (options.reschedule ? replace : restart)(api, job, one, options)),
    );
    await follow(api, job, sinceNanoseconds, async (all) =>
      (await Promise.all(checks.map((isBack) => isBack(all)))).every(Boolean),
    );
    if (waiting.length > 0) await sleep(pauseMs);
  }
  say(total === 0 ? `Job "${job.id}" has nothing running to restart.` : `Job "${job.id}" is restarted.`);
}

function checkNames({ TaskGroups }: Job, options: RestartOptions): void {
  const groups = TaskGroups.filter(({ Name }) => options.group?.includes(Name) ?? true);
  const known = { group: TaskGroups, task: groups.flatMap(({ Tasks }) => Tasks) };
  for (const kind of ["group", "task"] as const) {
    const names = known[kind].map(({ Name }) => Name);
    const unknown = options[kind]?.find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw new UserError(printable(`There is no ${kind} "${unknown}", only: ${names.join(", ")}`));
  }
}

function tasksToRestart({ TaskStates }: AllocationStub, { task }: RestartOptions): string[] {
  const running = Object.entries(TaskStates ?? {}).filter(([, { State }]) => State === "running");
  return running.map(([name]) => name).filter((name) => task?.includes(name) ?? true);
}

async function restart(
  api: ApiClient,
  job: JobAddress,
  { ID }: AllocationStub,
  options: RestartOptions,
): Promise<IsBack> {
  // Earlier batches took time, in which it may have changed.
  const before = await api.get<AllocationStub>(`allocation/${ID}`, job.scope);
  const tasks = before.DesiredStatus === "run" ? tasksToRestart(before, options) : [];
  if (tasks.length === 0) return () => true;
  for (const TaskName of options.task ? tasks : [""])
    await api.write("PUT", `client/allocation/${ID}/restart`, job.scope, { TaskName, AllTasks: options.allTasks });
  return (all) => {
    const now = all.find((one) => one.ID === ID);
    if (!now || !isStillWanted(now)) return true;
    return tasks.every((task) => {
      const { State, StartedAt } = now.TaskStates?.[task] ?? {};
      return State !== "pending" && StartedAt !== before.TaskStates?.[task]?.StartedAt;
    });
  };
}

async function replace(
  api: ApiClient,
  job: JobAddress,
  { ID }: AllocationStub,
  options: RestartOptions,
): Promise<IsBack> {
  const parameters = { ...job.scope, no_shutdown_delay: !options.shutdownDelay };
  const { EvalID } = await api.write<Written>("PUT", `allocation/${ID}/stop`, parameters);
  return async (all) => {
    const old = all.find((one) => one.ID === ID);
    const next = all.find((one) => one.ID === old?.NextAllocation);
    if (next) return !isStillWanted(next) || next.ClientStatus === "running";
    refuseUnplaced(job, await api.get(`evaluation/${EvalID}`, job.scope));
    const { Stop } = await api.get<Job>(job.path, job.scope);
    return !old || Stop;
  };
}

function isStillWanted(allocation: AllocationStub): boolean {
  if (allocation.ClientStatus !== "failed") return allocation.DesiredStatus === "run" && isLive(allocation);
  throw new CommandFailure(
    `An allocation has failed, so no more are restarted. See: cgwarden alloc status ${shortId(allocation.ID)}`,
  );
}
