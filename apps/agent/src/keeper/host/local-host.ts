import type { Release } from "@cgwarden/core";
import type { Backlog, TaskHost, TaskLaunch } from "../../ports/task-host.ts";
import { Listeners } from "../../util/listeners.ts";
import { adoptRun, findUnrecorded } from "./adopt-run.ts";
import type { Journal } from "./journal.ts";
import type { StreamName } from "./logs/pipes.ts";
import { isRunning, oldestOf } from "./processes.ts";
import type { Run } from "./run.ts";
import { mountSecrets, unmountSecrets } from "./secrets.ts";
import { type RunContext, startRun } from "./start-run.ts";

type OutputListener = (task: TaskLaunch, stream: StreamName, bytes: Uint8Array) => Backlog;

/** The tasks are children of this process. With a journal it is the keeper's core, and takes over an earlier one's. */
export class LocalHost implements TaskHost {
  readonly #journal: Journal | undefined;
  readonly #runs = new Map<string, Run>();
  readonly #starting = new Map<string, Promise<Run>>();
  /** Why the end of a run's output may be missing, by id, until `recover` has told. */
  readonly #possibleLosses = new Map<string, string>();
  /** Runs whose record is incomplete, so that only this process knows their exit. */
  readonly #unrecorded = new Set<string>();
  readonly #listeners = new Listeners<[id: string, message: string]>();
  #onOutput: OutputListener | undefined;

  constructor(journal?: Journal) {
    this.#journal = journal;
    if (journal !== undefined) this.#takeOver(journal);
  }

  /** Whether this process could exit and nothing would be lost. */
  get isIdle(): boolean {
    return this.#starting.size + this.#unrecorded.size === 0 && ![...this.#runs.values()].some((run) => run.isActive);
  }

  find(id: string): Run | undefined {
    return this.#runs.get(id);
  }

  async start(task: TaskLaunch): Promise<Run> {
    const { id } = task;
    const known = this.#runs.get(id);
    if (known !== undefined) known.task = task;
    const existing = known ?? this.#starting.get(id);
    if (existing !== undefined) return existing;
    const starting = startRun(task, { ...this.#contextFor(id), onOutput: this.#tapFor(task) });
    this.#starting.set(id, starting);
    try {
      const run = await starting;
      this.#runs.set(id, run);
      return run;
    } catch (error) {
      this.#forget(id);
      throw error;
    } finally {
      this.#starting.delete(id);
    }
  }

  /** `wasOutputHeld` says that the caller has had the run's FIFOs open all along. */
  async recover(task: TaskLaunch, cgroupPids: readonly number[], wasOutputHeld = false): Promise<Run | undefined> {
    const { id } = task;
    await this.#starting.get(id)?.catch(() => {});
    const run = this.#runs.get(id) ?? this.#adoptOldest(task, cgroupPids);
    if (run !== undefined) run.task = task;
    const loss = this.#possibleLosses.get(id);
    this.#possibleLosses.delete(id);
    if (loss !== undefined && !wasOutputHeld) this.#listeners.notify(id, loss);
    return run;
  }

  async retain(ids: ReadonlySet<string>): Promise<void> {
    for (const [id, run] of this.#runs) if (run.hasEnded && !ids.has(id)) await run.acknowledge();
  }

  /** After the journal's files were removed. The pipes cannot get their names back, and last as long as this process. */
  recordAgain(): void {
    for (const [id, run] of this.#runs) {
      const { record } = this.#contextFor(id);
      record({ logs: run.task?.logs, cgroup: run.task?.cgroup, process: run.identity });
      if (run.hasEnded) void run.exited.then((exit) => record({ exit }));
    }
  }

  async mountSecrets(directory: string, sizeMB: number): Promise<void> {
    mountSecrets(directory, sizeMB);
  }

  async unmountSecrets(directory: string): Promise<void> {
    unmountSecrets(directory);
  }

  onNotice(listener: (id: string, message: string) => void): Release {
    return this.#listeners.add(listener);
  }

  /** Hands over the output of the runs that start from now on. It still goes to their log files too. */
  onOutput(listener: OutputListener): void {
    this.#onOutput = listener;
  }

  async close(): Promise<void> {
    for (const run of this.#runs.values()) run.closeLogs();
  }

  #takeOver(journal: Journal): void {
    for (const [id, record] of journal.load()) {
      const { logs, exit, isFromEarlierBoot } = record;
      if (isFromEarlierBoot && exit === undefined) {
        if (logs) this.#possibleLosses.set(id, "the host restarted, so the last lines of output may be lost");
        journal.remove(id);
        continue;
      }
      const found = record.process ?? findUnrecorded(id, record, journal);
      if (found === undefined) {
        journal.remove(id);
        continue;
      }
      if (record.process === undefined) this.#contextFor(id).record({ process: found });
      if (logs && exit === undefined && !isRunning(found)) {
        this.#possibleLosses.set(id, "the task ended while no keeper ran, so its last lines of output may be lost");
      }
      const process = isFromEarlierBoot ? { pid: found.pid, startTicks: -1 } : found;
      this.#runs.set(id, adoptRun(id, process, record, this.#contextFor(id)));
    }
  }

  #adoptOldest({ id, logs, cgroup }: TaskLaunch, pids: readonly number[]): Run | undefined {
    const process = oldestOf(pids);
    if (process === undefined) return undefined;
    const context = this.#contextFor(id);
    context.record({ logs, cgroup, process });
    const run = adoptRun(id, process, { logs }, context);
    if (logs && !run.hasLogs)
      this.#possibleLosses.set(id, "the task's log pipes are gone; restart it to get logs again");
    this.#runs.set(id, run);
    return run;
  }

  /** With no listener the bytes need not pass through this process at all. */
  #tapFor(task: TaskLaunch): RunContext["onOutput"] {
    const listener = this.#onOutput;
    return listener && ((stream, bytes) => listener(task, stream, bytes));
  }

  #contextFor(id: string): RunContext {
    return {
      journal: this.#journal,
      record: (facts) => {
        try {
          // A run that was acknowledged before it ended must not come back.
          if (facts.exit === undefined || this.#runs.has(id)) this.#journal?.append(id, facts);
        } catch (error) {
          // With the folder removed, no agent can ever come to ask.
          if ((error as NodeJS.ErrnoException).code !== "ENOENT") this.#unrecorded.add(id);
          this.#listeners.notify(id, `the keeper holds this run's state in memory only: ${(error as Error).message}`);
        }
      },
      notify: (message) => this.#listeners.notify(id, message),
      forget: () => this.#forget(id),
    };
  }

  #forget(id: string): void {
    this.#runs.delete(id);
    this.#unrecorded.delete(id);
    this.#possibleLosses.delete(id);
    this.#journal?.remove(id);
  }
}
