import type { CheckResult, CheckStatus } from "../../../model/service.ts";
import { toMilliseconds } from "../../../model/units.ts";
import type { AllocationScope } from "../../../ports/hook.ts";
import type { NodeClock } from "../../../util/steady-clock.ts";
import type { PlannedCheck } from "../plan.ts";
import type { Outcome } from "./probe.ts";

export const FROM_CONSUL: Readonly<Record<string, CheckStatus>> = {
  passing: "success",
  warning: "warning",
  critical: "failure",
};

/** A task keeps only its last ten events, so a check that flaps must not push the others out. */
const BETWEEN_EVENTS_MS = 60_000;
const SHOWN_IN_EVENT = 300;
/** Attempts that are an interval apart may be seen to be a little less. */
const JITTER_MS = 300;

/** What is known of one check, and what follows from it: events, a deployment's health, and `check_restart`. */
export class CheckState {
  readonly planned: PlannedCheck;
  status: CheckStatus;
  readonly #scope: AllocationScope;
  readonly #clock: NodeClock;
  readonly #sinceMs: number;
  #last: Outcome = { status: "pending", output: "waiting to run" };
  #lastAtMs: number;
  #lastFailure: CheckResult["LastFailure"];
  /** The first outcome counts at once, as in Consul. */
  #inARow = { successes: Number.POSITIVE_INFINITY, failures: Number.POSITIVE_INFINITY };
  #hasPassed = false;
  #isFailureTold = false;
  #toldAtMs = Number.NEGATIVE_INFINITY;
  #hasNoticed = false;
  #unhealthySinceMs: number | undefined;

  constructor(planned: PlannedCheck, scope: AllocationScope, clock: NodeClock) {
    this.planned = planned;
    this.#scope = scope;
    this.#clock = clock;
    this.#sinceMs = this.#lastAtMs = clock.now();
    this.status = FROM_CONSUL[planned.check.InitialStatus] ?? "pending";
  }

  /** Why it keeps a deployment from being healthy, if it does. */
  get problem(): string | undefined {
    const { OnUpdate } = this.planned.check;
    const isIgnored = OnUpdate === "ignore" || (OnUpdate === "ignore_warnings" && this.status === "warning");
    return this.status === "success" || isIgnored ? undefined : this.#describe();
  }

  get result(): CheckResult {
    const { id, check, serviceName } = this.planned;
    return {
      ...{ ID: id, Group: this.#scope.allocation.Name, Task: check.TaskName || undefined },
      ...{ Service: serviceName, Check: check.Name, Mode: check.OnUpdate === "ignore" ? "readiness" : "healthiness" },
      ...{ Status: this.status, StatusCode: this.#last.statusCode, Output: this.#last.output },
      ...{ Timestamp: this.#seconds(this.#lastAtMs), LastFailure: this.#lastFailure },
    };
  }

  /** For one attempt of ours. The status follows only once the check's thresholds are met. */
  count(outcome: Outcome, atMs: number): void {
    const { SuccessBeforePassing = 0, FailuresBeforeCritical = 0, FailuresBeforeWarning } = this.planned.check;
    const row = this.#inARow;
    const fails = outcome.status === "failure";
    [row.successes, row.failures] = fails ? [0, row.failures + 1] : [row.successes + 1, 0];
    const isSettled = fails ? row.failures >= FailuresBeforeCritical : row.successes >= SuccessBeforePassing;
    const meanwhile = fails && FailuresBeforeWarning && row.failures >= FailuresBeforeWarning ? "warning" : this.status;
    this.observe(outcome, atMs, isSettled ? outcome.status : meanwhile);
  }

  observe(outcome: Outcome, atMs: number, status: CheckStatus = outcome.status): void {
    [this.status, this.#last, this.#lastAtMs] = [status, outcome, atMs];
    if (outcome.status === "failure" || outcome.status === "warning")
      this.#lastFailure = { Output: outcome.output, Timestamp: this.#seconds(atMs) };
    if (status === "success") [this.#hasPassed, this.#isFailureTold] = [true, false];
    if (outcome.notice && !this.#hasNoticed) this.#emit("Check Notice", `${this.#name}: ${outcome.notice}`);
    this.#hasNoticed ||= outcome.notice !== undefined;
    const runningSinceMs = this.#scope.runningSinceMs();
    const upSinceMs = runningSinceMs === undefined ? Number.POSITIVE_INFINITY : Math.max(runningSinceMs, this.#sinceMs);
    if (status === "failure" || status === "warning") this.#tellOfFailure(upSinceMs);
    this.#restartIfDue(upSinceMs);
  }

  /** A task that is still starting has an interval to pass in. */
  #tellOfFailure(upSinceMs: number): void {
    const nowMs = this.#clock.now();
    const graceMs = this.#hasPassed ? 0 : toMilliseconds(this.planned.check.Interval);
    if (this.#isFailureTold || nowMs < upSinceMs + graceMs || nowMs < this.#toldAtMs + BETWEEN_EVENTS_MS) return;
    [this.#isFailureTold, this.#toldAtMs] = [true, nowMs];
    this.#emit("Check Failed", this.#describe());
  }

  /** As in Nomad, `limit` failures are that many intervals, less one, with no success. */
  #restartIfDue(upSinceMs: number): void {
    const { CheckRestart, Interval, Name } = this.planned.check;
    if (!CheckRestart?.Limit) return;
    const atMs = this.#lastAtMs;
    const isUnhealthy = this.status === "failure" || (this.status === "warning" && !CheckRestart.IgnoreWarnings);
    const counts = isUnhealthy && atMs >= upSinceMs + toMilliseconds(CheckRestart.Grace);
    if (!counts || (this.#unhealthySinceMs ?? atMs) < upSinceMs) this.#unhealthySinceMs = undefined;
    if (!counts) return;
    this.#unhealthySinceMs ??= atMs;
    if (atMs + JITTER_MS < this.#unhealthySinceMs + (CheckRestart.Limit - 1) * toMilliseconds(Interval)) return;
    this.#unhealthySinceMs = undefined;
    const reason = `healthcheck: check ${JSON.stringify(Name)} unhealthy`;
    const event = {
      Type: "Restart Signaled",
      DisplayMessage: `${reason}: ${this.#excerpt}`,
      Details: { restart_reason: reason },
    };
    this.#scope.restart(event, { isFailure: true });
  }

  get #name(): string {
    const { check, serviceName } = this.planned;
    return check.Name.startsWith("service: ")
      ? `The check of "${serviceName}"`
      : `The check "${check.Name}" of "${serviceName}"`;
  }

  get #excerpt(): string {
    return this.#last.output.slice(0, SHOWN_IN_EVENT).replace(/\s+/g, " ").trim();
  }

  #describe(): string {
    const verb = { pending: "has no result", warning: "warns", failure: "fails", success: "passes" }[this.status];
    return `${this.#name} ${verb}: ${this.#excerpt}`;
  }

  #emit(Type: string, DisplayMessage: string): void {
    this.#scope.emit({ Type, DisplayMessage, Details: { check: this.planned.check.Name } });
  }

  #seconds(atMs: number): number {
    return Math.floor(this.#clock.wallTime(atMs) / 1000);
  }
}
