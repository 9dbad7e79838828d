import type { Stats } from "@cgwarden/core";
import type { ExecRequest, ExecSession, TaskExit, TaskLaunch, TaskProcess } from "../../ports/task-host.ts";
import { startExecSession } from "./exec-session.ts";
import type { LogPump } from "./logs/log-pump.ts";
import { killTree, treeStats } from "./process-tree.ts";
import { isRunning, type ProcessIdentity } from "./processes.ts";

export interface RunParts {
  readonly process: ProcessIdentity;
  readonly exited: Promise<TaskExit>;
  readonly pumps: readonly LogPump[];
  /** Must do nothing once the process has ended. */
  signal(signal: NodeJS.Signals): void;
  forget(): void;
}

/** One run of a task, started here or adopted. */
export class Run implements TaskProcess {
  readonly pid: number;
  readonly exited: Promise<TaskExit>;
  /** An adopted run learns it from `recover`. */
  task: TaskLaunch | undefined;
  hasEnded = false;
  readonly #parts: RunParts;

  constructor(parts: RunParts, task?: TaskLaunch) {
    this.#parts = parts;
    this.task = task;
    this.pid = parts.process.pid;
    this.exited = parts.exited.then((exit) => {
      // Whoever hears of the exit finds the last words in the logs.
      this.#drain();
      this.hasEnded = true;
      return exit;
    });
  }

  /** Whether it still needs a host: to be waited for, or to have its output moved. */
  get isActive(): boolean {
    return !this.hasEnded || this.#parts.pumps.some((pump) => pump.isOpen);
  }

  get identity(): ProcessIdentity {
    return this.#parts.process;
  }

  get hasLogs(): boolean {
    return this.#parts.pumps.length > 0;
  }

  async signal(signal: NodeJS.Signals): Promise<void> {
    this.#parts.signal(signal);
  }

  killTree(): Promise<void> {
    return killTree(this.#parts.process, () => {
      this.#drain();
      return this.#parts.pumps.filter((pump) => pump.isOpen).map((pump) => pump.pipeName);
    });
  }

  async stats(): Promise<Stats> {
    return treeStats(this.#parts.process);
  }

  async exec(request: ExecRequest): Promise<ExecSession> {
    if (this.task === undefined || !isRunning(this.#parts.process)) {
      throw Object.assign(new Error("the task is not running"), { code: "ESRCH" });
    }
    return startExecSession(this.task, this.pid, request);
  }

  async flushLogs(): Promise<void> {
    this.#drain();
  }

  async acknowledge(): Promise<void> {
    this.closeLogs();
    this.#parts.forget();
  }

  closeLogs(): void {
    this.#drain();
    for (const pump of this.#parts.pumps) pump.close();
  }

  #drain(): void {
    for (const pump of this.#parts.pumps) pump.drain();
  }
}
