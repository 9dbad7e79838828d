import type { Clock, Release } from "@cgwarden/core";
import type { Allocation } from "../../model/allocation.ts";
import { groupOf } from "../../model/placed-task.ts";
import type { AllocationRecord } from "../state/record.ts";
import type { RecordWriter } from "../state/record-writer.ts";
import { events } from "../state/task-events.ts";
import type { TaskRunner } from "../task/task-runner.ts";
import { judgeHealth } from "./health.ts";

interface Watched {
  readonly clock: Clock;
  readonly tasks: readonly TaskRunner[];
  readonly record: AllocationRecord;
  readonly writer: RecordWriter;
  allocation(): Allocation;
  isStopping(): boolean;
}

/** Records whether an allocation is healthy, once for each deployment. */
export class HealthWatch {
  readonly #watched: Watched;
  #cancelTimer: Release | undefined;

  constructor(watched: Watched) {
    this.#watched = watched;
  }

  /** Call after each change. It calls itself again when time alone can settle the verdict. */
  check(): void {
    this.cancel();
    const { clock, tasks, record, writer, allocation, isStopping } = this.#watched;
    const { DeploymentID, DesiredStatus, Job, judgeByMigrate } = allocation();
    const { Update, Migrate } = groupOf(allocation());
    const deploymentId = DeploymentID ?? "";
    const strategy = deploymentId ? Update : judgeByMigrate && Migrate;
    if (!strategy || strategy.HealthCheck === "manual") return;
    if (record.health?.deploymentId === deploymentId || DesiredStatus !== "run") return;
    if (record.watched?.deploymentId !== deploymentId) record.watched = { deploymentId, sinceMs: clock.now() };
    const verdict = judgeHealth(Job.Type, tasks, strategy, record.watched.sinceMs, clock.now());
    if (verdict.healthy === undefined) {
      if (!isStopping()) this.#cancelTimer = clock.after(verdict.lookAgainAtMs - clock.now(), () => this.check());
      return;
    }
    record.health = { deploymentId, healthy: verdict.healthy, atMs: clock.now() };
    if (!verdict.healthy) for (const task of tasks) task.emit(events.unhealthy(verdict.reason));
    writer.touch();
  }

  cancel(): void {
    this.#cancelTimer?.();
  }
}
