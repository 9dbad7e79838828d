import { SECOND } from "../defaults.ts";
import type { MigrateStrategy, ReschedulePolicy, RestartPolicy, UpdateStrategy } from "../job.ts";
import { formatDuration, type Reporter } from "./reporter.ts";

export function checkRestart(policy: RestartPolicy, reporter: Reporter): void {
  const { Attempts, Delay, Interval, Mode } = policy;
  reporter.oneOf(policy, "Mode", "restart mode", ["fail", "delay"]);
  reporter.atLeast(policy, "Attempts", "restart attempts", 0);
  reporter.atLeastTime(policy, "Delay", "restart delay", 0);
  reporter.atLeastTime(policy, "Interval", "restart interval", 5 * SECOND);
  reporter.check(Attempts !== 0 || Mode !== "delay", policy, "Mode", 'restart with 0 attempts needs mode = "fail".');
  const asked = `${Attempts} restart attempts with a delay of ${formatDuration(Delay)}`;
  reporter.check(
    Attempts * Delay <= Interval,
    policy,
    "Interval",
    `${asked} do not fit in an interval of ${formatDuration(Interval)}.`,
  );
}

export function checkReschedule(policy: ReschedulePolicy, reporter: Reporter): void {
  const { Attempts, Unlimited, DelayFunction, Interval } = policy;
  if (Attempts <= 0 && !Unlimited) return;
  reporter.check(Attempts <= 0 || !Unlimited, policy, "Attempts", "reschedule attempts need unlimited = false.");
  reporter.oneOf(policy, "DelayFunction", "delay_function", ["constant", "exponential", "fibonacci"]);
  reporter.atLeastTime(policy, "Delay", "reschedule delay", 5 * SECOND);
  if (DelayFunction !== "constant") reporter.atLeastTime(policy, "MaxDelay", "max_delay", policy.Delay);
  if (Unlimited) return;
  reporter.atLeastTime(policy, "Interval", "reschedule interval", 15 * SECOND);
  const needed = timeForAttempts(policy);
  const fits = DelayFunction === "exponential" ? needed < Interval : needed <= Interval;
  const advice = `They need about ${formatDuration(needed)}.`;
  reporter.check(
    fits,
    policy,
    "Interval",
    `${Attempts} reschedule attempts do not fit in an interval of ${formatDuration(Interval)}. ${advice}`,
  );
}

/** Nomad's estimate: the longest delay below the ceiling, plus the ceiling for each attempt that reaches it. */
function timeForAttempts({ Attempts, Delay, MaxDelay, DelayFunction }: ReschedulePolicy): number {
  if (DelayFunction === "constant" || Delay <= 0) return Attempts * Delay;
  const doubles = DelayFunction === "exponential";
  let [previous, current, made] = [Delay, Delay, doubles ? 1 : 2];
  for (; made < Attempts; made++) {
    const next = current + (doubles ? current : previous);
    if (next > MaxDelay) return (doubles ? current : 0) + (Attempts - made) * MaxDelay;
    [previous, current] = [current, next];
  }
  return current;
}

export function checkUpdate(update: UpdateStrategy, reporter: Reporter): void {
  const { MinHealthyTime, HealthyDeadline, ProgressDeadline } = update;
  reporter.oneOf(update, "HealthCheck", "health_check", ["checks", "task_states", "manual"]);
  reporter.atLeast(update, "MaxParallel", "max_parallel", 0);
  reporter.atLeast(update, "Canary", "canary", 0);
  reporter.atLeastTime(update, "MinHealthyTime", "min_healthy_time", 0);
  reporter.atLeastTime(update, "ProgressDeadline", "progress_deadline", 0);
  reporter.atLeastTime(update, "Stagger", "stagger", 1);
  reporter.check(
    update.Canary !== 0 || !update.AutoPromote,
    update,
    "AutoPromote",
    "auto_promote needs a canary count above 0.",
  );
  const [healthy, progress] = [formatDuration(HealthyDeadline), formatDuration(ProgressDeadline)];
  reporter.check(
    MinHealthyTime < HealthyDeadline,
    update,
    "HealthyDeadline",
    `min_healthy_time (${formatDuration(MinHealthyTime)}) must be less than healthy_deadline (${healthy}).`,
  );
  reporter.check(
    ProgressDeadline === 0 || HealthyDeadline < ProgressDeadline,
    update,
    "ProgressDeadline",
    `healthy_deadline (${healthy}) must be less than progress_deadline (${progress}).`,
  );
}

export function checkMigrate(migrate: MigrateStrategy, reporter: Reporter): void {
  reporter.atLeast(migrate, "MaxParallel", "migrate's max_parallel", 0);
  if (migrate.HealthCheck || migrate.MaxParallel > 0)
    reporter.oneOf(migrate, "HealthCheck", "migrate's health_check", ["checks", "task_states"]);
  reporter.atLeastTime(migrate, "MinHealthyTime", "migrate's min_healthy_time", 0);
  reporter.atLeastTime(migrate, "HealthyDeadline", "migrate's healthy_deadline", migrate.MinHealthyTime);
}
