import type { Clock, Release } from "@cgwarden/core";
import type { ServiceCheck } from "@cgwarden/jobspec/internal";
import { messageOf } from "../../../model/errors.ts";
import { formatDuration, toMilliseconds } from "../../../model/units.ts";
import type { AllocationScope } from "../../../ports/hook.ts";
import { failure, type Outcome, type Probe } from "./probe.ts";
import { SLOT_MS, Timetable } from "./timetable.ts";

const WHILE_NOT_RUNNING_MS = 1000;

interface Parts {
  readonly clock: Clock;
  readonly scope: Pick<AllocationScope, "runningSinceMs">;
  readonly check: Pick<ServiceCheck, "Interval" | "Timeout">;
  readonly probe: Probe;
  onOutcome(outcome: Outcome, startedAtMs: number): void;
}

/** Repeats a probe, one attempt at a time. Until a task that has just started passes, it asks sooner than `interval`. */
export class Prober {
  readonly #parts: Parts;
  readonly #timetable: Timetable;
  #cancel: Release | undefined;
  #slot = 0;
  #dueAtMs = 0;
  #passedAtMs = Number.NEGATIVE_INFINITY;
  #isStopped = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#timetable = Timetable.of(parts.clock);
    this.#cancel = this.#timetable.soon(this.#attempt);
  }

  stop(): void {
    this.#isStopped = true;
    this.#cancel?.();
    this.#timetable.remove(this.#slot, this.#attempt);
  }

  readonly #attempt = (): void => {
    if (this.#isStopped) return;
    const { clock, probe, check } = this.#parts;
    const [startedAtMs, timeoutMs] = [clock.now(), toMilliseconds(check.Timeout)];
    let release: (() => Outcome | undefined) | undefined;
    let isOver = false;
    const end = (): Outcome | undefined => {
      isOver = true;
      cancelTimer();
      this.#cancel = undefined;
      return release?.();
    };
    const finish = (outcome: Outcome): void => {
      if (isOver) return;
      end();
      this.#conclude(outcome, startedAtMs);
    };
    const cancelTimer = clock.after(timeoutMs, () =>
      this.#conclude(end() ?? failure(`no answer within the timeout of ${formatDuration(timeoutMs)}`), startedAtMs),
    );
    this.#cancel = end;
    try {
      release = probe(finish);
    } catch (error) {
      finish(failure(messageOf(error)));
    }
  };

  #conclude(outcome: Outcome, startedAtMs: number): void {
    const { clock, scope, check, onOutcome } = this.#parts;
    onOutcome(outcome, startedAtMs);
    if (this.#isStopped) return;
    const [nowMs, intervalMs, runningSinceMs] = [clock.now(), toMilliseconds(check.Interval), scope.runningSinceMs()];
    const hadPassed = this.#passedAtMs >= (runningSinceMs ?? Number.POSITIVE_INFINITY);
    const passes = outcome.status === "success";
    if (passes) this.#passedAtMs = nowMs;
    if (hadPassed) this.#dueAtMs += intervalMs;
    // Checks that started together spread over their interval.
    else if (passes) this.#dueAtMs = nowMs + intervalMs * Math.random();
    else if (runningSinceMs === undefined) this.#dueAtMs = nowMs + WHILE_NOT_RUNNING_MS;
    else this.#dueAtMs = startedAtMs + Math.min(intervalMs, Math.max(SLOT_MS, nowMs - runningSinceMs));
    this.#dueAtMs = Math.max(this.#dueAtMs, nowMs + 1);
    this.#slot = this.#timetable.add(this.#dueAtMs, this.#attempt);
  }
}
