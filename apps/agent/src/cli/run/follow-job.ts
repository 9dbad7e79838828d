import type { Job } from "@cgwarden/jobspec";
import { UserError } from "../../model/errors.ts";
import { formatDuration } from "../../model/units.ts";
import type { NodeRunner } from "../../ports/node-runner.ts";
import type { Scheduler } from "../../ports/scheduler.ts";
import { Latch } from "../../util/latch.ts";
import { wallTime } from "../../util/steady-clock.ts";
import type { Outcome, Printer } from "./printers.ts";

const STOP_SIGNALS: readonly NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGPIPE"];

/** Submits `job` and returns once all of it has ended, by itself or on a signal. */
export async function followJob(
  job: Job,
  scheduler: Scheduler,
  runner: NodeRunner,
  printer: Printer,
): Promise<Outcome> {
  await refuseIfUnfit(job, scheduler);
  const ended = new Latch<Outcome | UserError>();
  let stopping = false;
  const onSignal = (signal: NodeJS.Signals): void => {
    if (stopping && signal !== "SIGPIPE") runner.killAll();
    if (stopping) return;
    stopping = true;
    printer.note(`${signal}: stopping; send it again to kill at once`);
    ended.open("stopped");
  };
  for (const signal of STOP_SIGNALS) process.on(signal, onSignal);

  const ref = { Namespace: job.Namespace, JobID: job.ID };
  const told = new Set<string | number>();
  const tellOnce = (key: string | number, message: string): void => {
    if (!told.has(key)) printer.note(message);
    told.add(key);
  };
  const stopWatching = scheduler.onChange(() => {
    const { outcome, live = 0, blocked = [], rescheduleAtMs } = scheduler.progress(ref) ?? {};
    if (outcome) ended.open(outcome);
    else if (blocked.length > 0 && live === 0 && rescheduleAtMs === undefined) ended.open(cannotPlace(blocked));
    else for (const reason of blocked) tellOnce(reason, `waiting: ${reason}`);
    if (rescheduleAtMs === undefined) return;
    tellOnce(rescheduleAtMs, `rescheduling in ${formatDuration(Math.max(0, wallTime(rescheduleAtMs) - Date.now()))}`);
  });
  try {
    await scheduler.register(job);
    const result = await ended.promise;
    if (result instanceof UserError) throw result;
    return result;
  } finally {
    stopWatching();
    await scheduler.close();
    await runner.stopAll();
  }
}

/** A batch job may wait for room that its own tasks free. Whatever else does not fit now never will. */
async function refuseIfUnfit(job: Job, scheduler: Scheduler): Promise<void> {
  const refusals = scheduler.refusals(job);
  if (refusals.length > 0) throw new UserError(refusals.join("\n"));
  const { FailedTGAllocs = {} } = await scheduler.plan(job);
  const hopeless = Object.entries(FailedTGAllocs).filter(
    ([, { NodesExhausted }]) => job.Type !== "batch" || NodesExhausted === 0,
  );
  if (hopeless.length > 0) throw cannotPlace(hopeless.map(([group, { reason }]) => `group "${group}": ${reason}`));
}

function cannotPlace(reasons: readonly string[]): UserError {
  return new UserError(`This host cannot run the job:\n${reasons.map((reason) => `  ${reason}`).join("\n")}`);
}
