import type { Limits, Stats } from "@cgwarden/core";
import type { Allocation, AllocationState, EventDraft, NetworkStatus, TaskEvent } from "../../model/allocation.ts";
import { messageOf, UserError } from "../../model/errors.ts";
import { groupOf, placedTasks } from "../../model/placed-task.ts";
import type { CheckResult } from "../../model/service.ts";
import { signalNamed } from "../../model/signals.ts";
import { toMilliseconds } from "../../model/units.ts";
import type { RunningAllocation } from "../../ports/node-runner.ts";
import type { ExecRequest, ExecSession, TaskProcess } from "../../ports/task-host.ts";
import { Latch } from "../../util/latch.ts";
import { waitUpTo } from "../../util/waiting.ts";
import type { RunnerContext } from "../options.ts";
import { groupRefusals, ignoredSettings } from "../refusals.ts";
import { type AllocationRecord, newTaskRecord, stateOf } from "../state/record.ts";
import { BEFORE_START_MS, RecordWriter } from "../state/record-writer.ts";
import { events } from "../state/task-events.ts";
import { type TaskOwner, TaskRunner } from "../task/task-runner.ts";
import { AllocationHooks } from "./allocation-hooks.ts";
import { allocationScope } from "./allocation-scope.ts";
import { HealthWatch } from "./health-watch.ts";
import { isDead, openPhases, phaseOf, reasonToStop, stopOrder } from "./lifecycle.ts";
import { RunDeadline } from "./run-deadline.ts";

export interface AllocationOwner {
  /** See `SharedScope.lineage`. */
  lineageOf(allocation: Allocation): Allocation[];
  onState(id: string, state: AllocationState): void;
  onEvent(allocation: Allocation, task: string, event: TaskEvent): void;
}

/** Runs the tasks of one allocation in lifecycle order. */
export class AllocationRunner implements RunningAllocation {
  allocation: Allocation;
  readonly directory: string;
  readonly tasks: readonly TaskRunner[];
  readonly #context: RunnerContext;
  readonly #record: AllocationRecord;
  readonly #writer: RecordWriter;
  readonly #health: HealthWatch;
  readonly #hooks: AllocationHooks;
  readonly #deadline: RunDeadline;
  readonly #ended = new Latch();
  readonly #setUp = new Latch();
  readonly #hurry = new Latch();
  /** While above 0, no task is let through: before `begin`, and during a restart of all tasks. */
  #holds = 1;
  #stopping = false;

  constructor(context: RunnerContext, allocation: Allocation, parent: AllocationOwner, stored?: AllocationRecord) {
    this.#context = context;
    this.allocation = allocation;
    this.directory = context.folders.pathOf(allocation.ID);
    const members = placedTasks(allocation).map((placed) => {
      const kept = stored?.tasks.find(({ name }) => name === placed.task.Name);
      return { placed, record: kept ?? newTaskRecord(placed.task.Name, context.clock.now()) };
    });
    this.#record = { ...stored, tasks: members.map(({ record }) => record) };
    this.#writer = new RecordWriter(context, allocation.ID, this.#record, (state) =>
      parent.onState(allocation.ID, state),
    );
    this.#hooks = new AllocationHooks(context, allocationScope(this, parent, context), this.#record, this.#writer);
    this.#deadline = new RunDeadline(context.clock, () => this.#stopForAge());
    const owner: TaskOwner = {
      writer: this.#writer,
      sharedSetUp: async (signal) => {
        const additions = await this.#hooks.ready(signal);
        this.#setUp.open();
        return additions;
      },
      allocation: this,
      onEvent: (task, event) => parent.onEvent(this.allocation, task, event),
      onProgress: () => this.#reconcile(),
    };
    this.tasks = members.map(({ placed, record }) => new TaskRunner(context, placed, record, owner));
    this.#health = new HealthWatch({
      clock: context.clock,
      tasks: this.tasks,
      record: this.#record,
      writer: this.#writer,
      allocation: () => this.allocation,
      isStopping: () => this.#stopping,
      chains: [
        this.#hooks.chain,
        ...this.tasks.filter((task) => phaseOf(task) !== "poststop").map(({ hooks }) => hooks),
      ],
    });
  }

  get state(): AllocationState {
    return stateOf(this.#record);
  }

  /** Resolves once every task is dead and every hook has stopped. */
  get ended(): Promise<void> {
    return this.#ended.promise;
  }

  /** Resolves once its hooks have run, or never will. Until then they may need its predecessors' folders. */
  get setUp(): Promise<void> {
    return Promise.race([this.#setUp.promise, this.ended]);
  }

  /** No task of it has had a process. */
  get neverRan(): boolean {
    return this.tasks.every(({ record }) => record.progress !== "launched" && record.run === 0);
  }

  /** Stopping, and not yet done with its cores and ports. */
  get isLeaving(): boolean {
    return this.#stopping && !this.#isOver;
  }

  /** Looks for what an earlier agent started. Returns the runs for the drivers to keep. */
  async recover(mayRelaunch?: Promise<void>): Promise<string[]> {
    const runIds: string[] = [];
    await this.#hooks.restore(async (shared) => {
      for (const task of this.tasks) runIds.push(...(await task.recover(shared, mayRelaunch)));
      return this.tasks.some(({ record }) => record.progress === "launched");
    });
    return runIds;
  }

  /** Resumes what was under way, and lets new tasks start once `predecessors` have ended. */
  begin(predecessors: readonly Promise<void>[] = []): void {
    if (this.#context.detached.aborted) return;
    for (const task of this.tasks) if (task.record.state.Events.length === 0) task.emit(events.received());
    const isFresh = this.#neverBegan;
    if (isFresh) this.#refuseIfUnfit();
    if (!this.neverRan) this.#setUp.open();
    this.#followDeadline();
    if (this.allocation.DesiredStatus !== "run" || this.#record.stoppingSinceMs !== undefined) this.stop();
    for (const task of this.tasks.filter(({ record }) => record.progress !== "held")) {
      task.begin();
      if (!this.#stopping) void task.confinement.update();
    }
    // The scheduler may not have heard the last state before a crash.
    this.#writer.touch(isFresh ? BEFORE_START_MS : undefined);
    const release = (): void => {
      this.#holds--;
      this.#reconcile();
    };
    if (predecessors.length === 0) release();
    else void Promise.race([Promise.all(predecessors), this.ended]).then(release);
  }

  update(allocation: Allocation): void {
    if (allocation === this.allocation) return;
    const running = allocation.DesiredStatus === "run" && !this.#stopping;
    // A job that is being stopped may have lost the group; its tasks stop by the one that they ran under.
    const { DesiredStatus, DesiredTransition } = allocation;
    this.allocation = running ? allocation : { ...this.allocation, DesiredStatus, DesiredTransition };
    for (const placed of placedTasks(this.allocation)) {
      const task = this.tasks.find(({ record }) => record.name === placed.task.Name);
      if (!task) continue;
      task.placed = placed;
      if (running) task.update();
    }
    if (running) {
      this.#followDeadline();
      this.#hooks.update();
      this.#reconcile();
    } else this.stop();
  }

  stop(reason?: EventDraft): void {
    if (this.#stopping || this.#isOver) return;
    this.#stopping = true;
    this.#deadline.cancel();
    this.#record.stoppingSinceMs ??= this.#context.clock.now();
    this.#writer.touch();
    const turns = this.#neverBegan ? [[...this.tasks]] : stopOrder(this.tasks);
    // As in Nomad, its time is up for poststop tasks too.
    if (this.#record.ranTooLong) turns.push(this.tasks.filter((task) => phaseOf(task) === "poststop"));
    if (reason) for (const task of turns.flat()) if (!isDead(task) && !task.record.state.Failed) task.emit(reason);
    void this.#stopInTurns(turns, this.#record.stoppingSinceMs);
  }

  /** Stops with no delay, no grace and no poststop task. */
  kill(): void {
    this.stop();
    this.#hurry.open();
    for (const task of this.tasks) {
      task.hurry();
      void task.stop();
    }
  }

  /** Writes the record a last time and lets go. */
  close(): Promise<void> {
    this.#health.cancel();
    this.#deadline.cancel();
    this.#hurry.open();
    this.#hooks.chain.endWatches();
    for (const task of this.tasks) task.detach();
    return this.#writer.close();
  }

  isStopping(): boolean {
    return this.#record.stoppingSinceMs !== undefined || this.allocation.DesiredStatus !== "run";
  }

  isHealthAwaited(): boolean {
    return this.#health.isAwaited;
  }

  healthChanged(): void {
    // Before `begin`, the tasks may not have been looked for yet.
    if (this.#holds === 0 && !this.#context.detached.aborted) this.#health.check();
  }

  checks(): CheckResult[] {
    return [this.#hooks.chain, ...this.tasks.map(({ hooks }) => hooks)].flatMap((chain) => chain.checks());
  }

  reportNetwork(status: NetworkStatus): void {
    this.#record.network = status;
    this.#writer.touch(BEFORE_START_MS);
  }

  flush(): Promise<void> {
    return this.#writer.flush();
  }

  async repairDrift(): Promise<void> {
    for (const task of this.tasks) await task.confinement.repairDrift();
  }

  async signal(signal: string, task?: string): Promise<void> {
    const name = signalNamed(signal || "SIGINT");
    for (const [runner, process] of this.#running(task)) {
      runner.emit(events.signaling(name));
      await process.signal(name);
    }
  }

  async restart({ task, allTasks }: { readonly task?: string; readonly allTasks?: boolean }): Promise<void> {
    if (this.#stopping || this.tasks.every(isDead)) throw new UserError("the allocation is not running");
    if (!allTasks) {
      const reason = task ? "User requested task to restart" : "User requested running tasks to restart";
      for (const [runner] of this.#running(task)) runner.restart(events.restartSignaled(reason));
      return;
    }
    const tasks = stopOrder(this.tasks).flat();
    for (const runner of tasks) runner.emit(events.restartSignaled("User requested all tasks to restart"));
    this.#holds++;
    await Promise.all(tasks.map((runner) => runner.rewind()));
    this.#holds--;
    this.#reconcile();
  }

  async exec(task: string, request: ExecRequest): Promise<ExecSession> {
    return this.#named(task).scope.exec(request);
  }

  isIsolated(task: string): boolean {
    return this.#named(task).scope.folder.isolated;
  }

  async stats(): Promise<Record<string, Stats>> {
    const readings: [string, Stats][] = [];
    for (const task of this.tasks) {
      const { record } = task;
      // A task may end, and its cgroup go, during the reading.
      const live = await task.confinement.stats().catch((error: unknown) => {
        if (!record.finished) this.#context.warn(`cannot read the stats of ${task.runId}: ${messageOf(error)}`);
      });
      const stats = live ?? record.lastStats;
      if (stats) readings.push([record.name, stats]);
    }
    return Object.fromEntries(readings);
  }

  async cgroup(task: string): Promise<{ readonly path: string; readonly limits: Limits } | undefined> {
    const { record, confinement } = this.#named(task);
    const group = record.finished ? undefined : confinement.group;
    return group && { path: group.path, limits: await group.limits() };
  }

  get #isOver(): boolean {
    return this.tasks.every(isDead) && !this.#record.hasHooksToStop;
  }

  get #neverBegan(): boolean {
    return this.tasks.every(({ record }) => record.progress === "held" && record.run === 0);
  }

  #named(name: string): TaskRunner {
    const task = this.tasks.find(({ record }) => record.name === name);
    if (task) return task;
    const names = this.tasks.map(({ record }) => JSON.stringify(record.name)).join(", ");
    throw new UserError(`the allocation has no task ${JSON.stringify(name)}; it has ${names}`);
  }

  #running(name: string | undefined): [TaskRunner, TaskProcess][] {
    const running = (name ? [this.#named(name)] : this.tasks).flatMap((task): [TaskRunner, TaskProcess][] =>
      task.process ? [[task, task.process]] : [],
    );
    if (running.length === 0)
      throw new UserError(name ? `task ${JSON.stringify(name)} is not running` : "no task is running");
    return running;
  }

  #followDeadline(): void {
    if (this.#stopping || this.tasks.every(isDead) || this.allocation.DesiredStatus !== "run") return;
    this.#deadline.follow(this.allocation, this.#record.tasks[0]?.restartWindow.sinceMs ?? 0);
  }

  #stopForAge(): void {
    if (this.tasks.every(isDead) || this.#record.stoppingSinceMs !== undefined) return;
    this.#record.ranTooLong = true;
    this.stop(events.ranTooLong());
  }

  #refuseIfUnfit(): void {
    if (this.allocation.DesiredStatus !== "run" || this.#record.stoppingSinceMs !== undefined) return;
    for (const event of ignoredSettings(groupOf(this.allocation))) for (const task of this.tasks) task.emit(event);
    const refusals = groupRefusals(this.#context, this.allocation.Job, groupOf(this.allocation));
    if (refusals.length === 0) return;
    for (const task of this.tasks) task.emit(events.refused(refusals.join("\n")));
    this.stop();
  }

  async #stopInTurns(turns: readonly TaskRunner[][], sinceMs: number): Promise<void> {
    const { clock, detached } = this.#context;
    const skipDelay = this.allocation.DesiredTransition?.NoShutdownDelay;
    const delayMs = skipDelay ? 0 : toMilliseconds(groupOf(this.allocation).ShutdownDelay);
    const running = this.tasks.filter(({ record }) => record.state.State === "running" && !record.finished);
    // The tasks' services leave too, or the group's delay would do nothing for them.
    const chains = [this.#hooks.chain, ...(delayMs > 0 ? running.map(({ hooks }) => hooks) : [])];
    const toTell = running.length > 0 ? chains.filter((chain) => chain.has("prekill")) : [];
    const leftMs = sinceMs + delayMs - clock.now();
    if (toTell.length > 0) await Promise.all(toTell.map((chain) => chain.prekill(this.#hurry.promise)));
    if (delayMs > 0 && running.length > 0) {
      for (const task of running) task.emit(events.shutdownDelay(delayMs));
      await waitUpTo(clock, leftMs, this.#hurry.promise);
    }
    // A task with no process has nothing to wind down, and must not start while it waits for its turn.
    const idle = turns.flat().filter(({ record }) => record.state.State === "pending");
    if (!detached.aborted) for (const task of idle) void task.stop();
    for (const turn of turns) if (!detached.aborted) await Promise.all(turn.map((task) => task.stop()));
    this.#reconcile();
  }

  /** Acts on the tasks' present states. Called after each change. */
  #reconcile(): void {
    if (this.#context.detached.aborted) return;
    if (this.#holds === 0) {
      const reason = reasonToStop(this.tasks);
      if (reason) this.stop(reason);
      const phases = openPhases(this.tasks, this.#stopping);
      for (const task of this.tasks) if (phases.includes(phaseOf(task))) task.begin();
    }
    this.#health.check();
    if (this.tasks.every(isDead)) this.#deadline.cancel();
    if (this.#isOver) this.#ended.open();
    else if (this.tasks.every(isDead)) void this.#stopHooks();
  }

  async #stopHooks(): Promise<void> {
    try {
      await this.#hooks.stop();
      this.#reconcile();
    } catch (error) {
      if (!this.#context.detached.aborted) throw error;
    }
  }
}
