import type { Clock, Release } from "@cgwarden/core";
import type { MigrateStrategy } from "@cgwarden/jobspec";
import type { Allocation } from "../../model/allocation.ts";
import { groupOf } from "../../model/placed-task.ts";
import type { AllocationScope } from "../../ports/hook.ts";
import type { HookChain } from "../hook-chain.ts";
import type { AllocationRecord } from "../state/record.ts";
import type { RecordWriter } from "../state/record-writer.ts";
import { events } from "../state/task-events.ts";
import type { TaskRunner } from "../task/task-runner.ts";
import { type ChecksState, judgeHealth } from "./health.ts";

interface Watched {
  readonly clock: Clock;
  readonly tasks: readonly TaskRunner[];
  readonly record: AllocationRecord;
  readonly writer: RecordWriter;
  readonly chains: readonly Pick<HookChain<AllocationScope>, "healthProblem" | "isUpdating" | "has">[];
  allocation(): Allocation;
  isStopping(): boolean;
}

/** Records whether an allocation is healthy, once for each deployment. */
export class HealthWatch {
  readonly #watched: Watched;
  #cancelTimer: Release | undefined;
  #passingSinceMs: number | undefined;
  #isFirstLook = true;

  constructor(watched: Watched) {
    this.#watched = watched;
  }

  get isAwaited(): boolean {
    return this.#openStrategy() !== undefined;
  }

  /** Call after each change. It calls itself again when time alone can settle the verdict. */
  check(): void {
    this.cancel();
    const { clock, tasks, record, writer, chains, allocation, isStopping } = this.#watched;
    const strategy = this.#openStrategy();
    if (!strategy) return;
    const { DeploymentID: deploymentId = "", Job } = allocation();
    const usesChecks = strategy.HealthCheck === "checks" && chains.some((chain) => chain.has("healthProblem"));
    // Nobody saw the checks while no agent ran, so a new one starts the deadline afresh.
    if (record.watched?.deploymentId !== deploymentId || (this.#isFirstLook && usesChecks)) {
      record.watched = { deploymentId, sinceMs: clock.now() };
      this.#passingSinceMs = undefined;
    }
    this.#isFirstLook = false;
    // An update may bring other checks. Its end calls this again.
    if (chains.some(({ isUpdating }) => isUpdating)) return;
    const checks = usesChecks ? this.#readChecks() : undefined;
    const verdict = judgeHealth(Job.Type, tasks, strategy, record.watched.sinceMs, clock.now(), checks);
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
    this.#cancelTimer = undefined;
  }

  /** What to judge by, while a verdict is wanted. */
  #openStrategy(): MigrateStrategy | undefined {
    const { record, allocation } = this.#watched;
    const { DeploymentID = "", DesiredStatus, judgeByMigrate } = allocation();
    const { Update, Migrate } = groupOf(allocation());
    const strategy = DeploymentID ? Update : judgeByMigrate && Migrate;
    if (!strategy || strategy.HealthCheck === "manual" || DesiredStatus !== "run") return undefined;
    return record.health?.deploymentId === DeploymentID ? undefined : strategy;
  }

  #readChecks(): ChecksState {
    const { clock, chains } = this.#watched;
    const problem = chains.map((chain) => chain.healthProblem()).find(Boolean);
    if (problem) {
      this.#passingSinceMs = undefined;
      return { problem };
    }
    this.#passingSinceMs ??= clock.now();
    return { passingSinceMs: this.#passingSinceMs };
  }
}
