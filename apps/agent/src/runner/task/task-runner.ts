import type { Task } from "@cgwarden/jobspec";
import type { EventDraft, TaskEvent, TaskState } from "../../model/allocation.ts";
import { messageOf } from "../../model/errors.ts";
import type { LimitSettings } from "../../model/limit-settings.ts";
import type { PlacedTask } from "../../model/placed-task.ts";
import { runId } from "../../model/task-names.ts";
import type { Additions, TaskScope } from "../../ports/hook.ts";
import type { TaskExit, TaskProcess } from "../../ports/task-host.ts";
import { Latch } from "../../util/latch.ts";
import { waitUpTo } from "../../util/waiting.ts";
import { TaskConfinement } from "../cgroup/task-confinement.ts";
import type { HookChain } from "../hook-chain.ts";
import type { AllocationHealth, LiveTask } from "../live-task.ts";
import type { RunnerContext } from "../options.ts";
import { persistently } from "../persistently.ts";
import type { TaskRecord } from "../state/record.ts";
import { BEFORE_START_MS, type RecordWriter } from "../state/record-writer.ts";
import { events } from "../state/task-events.ts";
import { recordEvent } from "../state/task-journal.ts";
import { decideRestart, runsToCompletion } from "./restart-policy.ts";
import { isAbortOf, isRetryable } from "./start-failure.ts";
import { TaskLauncher } from "./task-launcher.ts";
import { TaskStopper } from "./task-stopper.ts";

export interface TaskOwner {
  readonly writer: RecordWriter;
  readonly allocation: AllocationHealth;
  /** Resolves with what the allocation's hooks gave, once they have run. */
  sharedSetUp(signal: AbortSignal): Promise<Additions>;
  onEvent(task: string, event: TaskEvent): void;
  /** The task has started, ended or gone back to waiting. */
  onProgress(): void;
}

/**
 * Why the present run should end: as a failure that the restart policy judges, to run again, to wait for its turn in
 * the lifecycle again, or for good.
 */
type Intent = "fail" | "restart" | "rewind" | "stop";
const INTENTS: readonly (Intent | undefined)[] = [undefined, "fail", "restart", "rewind", "stop"];

const LEADS_TO_START = new Set(["Received", "Task Setup"]);
const KEPT_EXIT_ARRIVES_MS = 1000;
const LOG_FLUSH_MS = 5000;

/** Takes one task through its runs: start, wait, restart by policy, stop, clean up. */
export class TaskRunner implements LiveTask {
  placed: PlacedTask;
  readonly record: TaskRecord;
  readonly confinement: TaskConfinement;
  readonly #launcher: TaskLauncher;
  readonly #context: RunnerContext;
  readonly #owner: TaskOwner;
  readonly #stopper: TaskStopper;
  #process: TaskProcess | undefined;
  #recovered: TaskProcess | undefined;
  #mayRelaunch: Promise<void> | undefined;
  /** The next agent looks for nothing of a task that is stored as dead, so nothing is made for it before this. */
  #revivalStored: Promise<void> | undefined;
  #life: Promise<void> | undefined;
  #intent: Intent | undefined;
  #interrupt = new Latch();
  #starting: AbortController | undefined;

  constructor(context: RunnerContext, placed: PlacedTask, record: TaskRecord, owner: TaskOwner) {
    this.#context = context;
    this.record = record;
    this.#owner = owner;
    this.placed = placed;
    this.confinement = new TaskConfinement(context, this);
    this.#launcher = new TaskLauncher(context, this, this.confinement, owner.writer);
    this.#stopper = new TaskStopper(context, this, this.confinement, this.#launcher.hooks);
  }

  get task(): Task {
    return this.placed.task;
  }

  get scope(): TaskScope {
    return this.#launcher.scope;
  }

  get hooks(): HookChain<TaskScope> {
    return this.#launcher.hooks;
  }

  get shared(): AllocationHealth {
    return this.#owner.allocation;
  }

  /** Of the run that is live or comes next. */
  get runId(): string {
    return runId(this.placed.allocation.ID, this.record.name, this.record.run);
  }

  /** The main process, while it lives. */
  get process(): TaskProcess | undefined {
    return this.#process;
  }

  limitSettings(): LimitSettings {
    return this.#launcher.limitSettings();
  }

  /** Follows a change to `placed`. */
  update(): void {
    void this.confinement.update();
    this.#launcher.hooks.update();
  }

  emit(draft: EventDraft, change?: Partial<TaskState>): void {
    if (this.#context.detached.aborted) return;
    const shown = this.#launcher.scope.withoutSecrets(draft);
    this.#owner.onEvent(this.record.name, recordEvent(this.record, shown, this.#context.clock, change));
    this.#owner.writer.touch(LEADS_TO_START.has(draft.Type) ? BEFORE_START_MS : undefined);
  }

  /** Looks for the run of an earlier agent, which `begin` or `stop` takes up. Returns the runs for the driver to keep. */
  async recover(shared: Additions, mayRelaunch?: Promise<void>): Promise<string[]> {
    if (this.record.state.State === "dead") return [];
    this.#mayRelaunch = mayRelaunch;
    const { process, missed } = await this.#launcher.recover(shared);
    this.#recovered = process;
    if (process) this.record.progress = "launched";
    for (const [id, ended] of missed) {
      const complain = (error: unknown): void => this.#context.warn(`after the exit of ${id}: ${messageOf(error)}`);
      void this.#owner.writer.flush(() => void ended.acknowledge().catch(complain));
    }
    return [this.runId, ...missed.keys()];
  }

  begin(): void {
    if (this.#life || this.record.state.State === "dead") return;
    if (this.record.progress === "held" && !this.#intent) this.record.progress = "admitted";
    this.#life = this.#live().then(
      () => {
        this.#life = undefined;
        this.#owner.onProgress();
      },
      (error: unknown) => {
        if (!this.#context.detached.aborted) throw error;
      },
    );
  }

  restart(event: EventDraft, options?: { readonly isFailure: boolean }): void {
    if (options?.isFailure && this.#intent) return;
    this.emit(event);
    this.#ask(options?.isFailure ? "fail" : "restart");
  }

  async stop(): Promise<void> {
    this.#ask("stop");
    while (this.record.state.State !== "dead" && !this.#context.detached.aborted) {
      this.begin();
      await this.#life;
    }
  }

  /** Cuts short the waits of a stop. */
  hurry(): void {
    this.#stopper.hurry();
  }

  /** Ends the present run, and leaves the task, even one that has completed, waiting for `begin`. */
  async rewind(): Promise<void> {
    if (this.#life) this.#ask("rewind");
    await this.#life;
    if (this.#intent === "stop" || this.record.state.Failed || this.#context.detached.aborted) return;
    this.#clearIntent();
    const hadEnded = this.record.state.State === "dead";
    Object.assign(this.record, { progress: "held", finished: false, restartAtMs: undefined });
    this.record.state = { ...this.record.state, State: "pending", finishedAtMs: undefined };
    if (hadEnded) this.#revivalStored = new Promise((resolve) => void this.#owner.writer.flush(resolve));
  }

  /** Wakes every wait, after which the task's life ends without touching anything. */
  detach(): void {
    this.#interrupt.open();
    this.#stopper.hurry();
    this.#starting?.abort();
    this.#launcher.hooks.detach();
    this.confinement.release();
  }

  #ask(intent: Intent): void {
    if (INTENTS.indexOf(intent) > INTENTS.indexOf(this.#intent)) this.#intent = intent;
    this.#starting?.abort();
    this.#interrupt.open();
  }

  #clearIntent(): void {
    this.#intent = undefined;
    this.#interrupt = new Latch();
  }

  async #live(): Promise<void> {
    const recovered = this.#recovered;
    this.#recovered = undefined;
    if (recovered) {
      if (this.#mayRelaunch) void this.#trustIfAlive(recovered);
      await this.#supervise(recovered);
    } else if (this.record.state.State === "running" && !this.record.finished)
      await this.#conclude(undefined, {}, false);
    while (!this.record.finished && (await this.#waitForTurn())) {
      const process = await this.#start();
      if (process) await this.#supervise(process);
    }
    if (this.#intent === "rewind" && !this.record.finished) return;
    this.record.finished = true;
    await this.#launcher.tearDown();
    this.record.state = { ...this.record.state, State: "dead", finishedAtMs: this.#context.clock.now() };
    this.#owner.writer.touch(0);
  }

  /** A task that was found alive is ours to restart, whether or not the servers have answered by then. */
  async #trustIfAlive(process: TaskProcess): Promise<void> {
    await waitUpTo(this.#context.clock, KEPT_EXIT_ARRIVES_MS, process.exited, this.#context.detached);
    if (this.#process === process) this.#mayRelaunch = undefined;
  }

  /** Waits out the restart delay. False if the task should not start after all. */
  async #waitForTurn(): Promise<boolean> {
    const { clock, detached } = this.#context;
    const { restartAtMs } = this.record;
    if (this.#mayRelaunch) await Promise.race([this.#mayRelaunch, this.#interrupt.promise]);
    if (restartAtMs !== undefined) await waitUpTo(clock, restartAtMs - clock.now(), this.#interrupt.promise);
    detached.throwIfAborted();
    if (this.#intent === "restart") this.#clearIntent();
    if (this.#revivalStored && !this.#intent) {
      await Promise.race([this.#revivalStored, this.#interrupt.promise]);
      if (!this.#intent) this.#revivalStored = undefined;
      return this.#waitForTurn();
    }
    this.record.restartAtMs = undefined;
    return this.#intent === undefined;
  }

  async #start(): Promise<TaskProcess | undefined> {
    if (this.#intent || this.#context.detached.aborted) return undefined;
    this.#starting = new AbortController();
    const { signal } = this.#starting;
    try {
      return await this.#launcher.launch(this.#owner.sharedSetUp(signal), signal);
    } catch (error) {
      if (isAbortOf(signal, error)) return undefined;
      if (isRetryable(error)) this.#applyPolicy();
      else this.#giveUp("Error was unrecoverable");
      return undefined;
    } finally {
      this.#starting = undefined;
    }
  }

  async #supervise(process: TaskProcess): Promise<void> {
    const { clock, detached } = this.#context;
    detached.throwIfAborted();
    let exit: TaskExit | undefined;
    this.#process = process;
    const exited = process.exited.then((status) => {
      exit = status;
      if (this.#process === process) this.#process = undefined;
    });
    this.#noteLive(process);
    if (this.record.state.State !== "running") {
      this.record.progress = "launched";
      this.record.restartAtMs = undefined;
      const cgroup = process.ownCgroup === "outside" ? undefined : this.confinement.group?.path;
      this.emit(events.started(cgroup), { State: "running", startedAtMs: clock.now() });
      this.#owner.onProgress();
    }
    this.#launcher.hooks.running();
    await Promise.race([exited, this.#interrupt.promise]);
    // A latch that outlived many runs would hold a callback for each.
    if (!this.#intent) this.#clearIntent();
    detached.throwIfAborted();
    const stopped = exit === undefined;
    if (stopped) await this.#stopper.terminate(process, exited, () => exit !== undefined);
    this.#process = undefined;
    await this.#conclude(process, exit ?? {}, stopped);
  }

  #noteLive({ pid }: TaskProcess): void {
    const { bootId, birthOf } = this.#context;
    if (this.record.live) return;
    this.record.live = { bootId, pid, birth: this.confinement.group ? undefined : birthOf(pid) };
    this.#owner.writer.touch();
  }

  /** Clears away what the run left, then records its exit together with what comes next. */
  async #conclude(process: TaskProcess | undefined, exit: TaskExit, stopped: boolean): Promise<void> {
    const { clock, detached, warn } = this.#context;
    const { record, confinement, runId: id } = this;
    const complain = (error: unknown): undefined => void warn(`after the exit of ${id}: ${messageOf(error)}`);
    this.#launcher.hooks.exited();
    await persistently(this.#context, this, () => confinement.killAll(process));
    if (process) await waitUpTo(clock, LOG_FLUSH_MS, process.flushLogs().catch(complain), detached);
    await confinement.reportOomKills(exit);
    if (process?.ownCgroup !== "outside")
      record.lastStats = (await confinement.stats().catch(complain)) ?? record.lastStats;
    detached.throwIfAborted();

    // Earlier releases kept no `live`. There, a run that nobody knows of is the sign.
    const hostWentDown = record.live ? record.live.bootId !== this.#context.bootId : !process;
    record.live = undefined;
    record.run++;
    this.emit(events.terminated(exit, confinement.diedForMemory(exit)), { State: "pending" });
    if (this.#intent === "stop") {
      if (stopped) this.emit(events.killed());
      record.finished = true;
    } else if (this.#intent === "fail") {
      this.#clearIntent();
      this.#applyPolicy();
    } else if (this.#intent) this.#scheduleRestart("Restart signaled", 0);
    else if (exit.code === 0 && runsToCompletion(this.placed.allocation.Job.Type, this.task)) record.finished = true;
    else if (hostWentDown) this.#scheduleRestart("The host restarted, which spends no attempt", 0);
    else this.#applyPolicy();
    // It has not ended while it holds a cgroup, and `pending` would say that it is to run again.
    if (record.finished) record.state = { ...record.state, State: "running" };
    else this.#owner.onProgress();
    const saved = this.#owner.writer.flush(() => void process?.acknowledge().catch(complain));
    if (!record.finished) await saved;
  }

  #applyPolicy(): void {
    const { clock, random } = this.#context;
    const decision = decideRestart(this.task.RestartPolicy, this.record.restartWindow, clock.now(), random());
    if (decision.restart) {
      this.record.restartWindow = decision.window;
      this.#scheduleRestart(decision.reason, decision.delayMs);
    } else this.#giveUp(decision.reason);
  }

  #scheduleRestart(reason: string, delayMs: number): void {
    const nowMs = this.#context.clock.now();
    this.record.restartAtMs = nowMs + delayMs;
    this.emit(events.restarting(reason, delayMs), { Restarts: this.record.state.Restarts + 1, lastRestartAtMs: nowMs });
  }

  #giveUp(reason: string): void {
    this.record.finished = true;
    this.emit(events.notRestarting(reason));
  }
}
