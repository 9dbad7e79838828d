import { signalNamed } from "../../model/signals.ts";
import { toMilliseconds } from "../../model/units.ts";
import type { TaskScope } from "../../ports/hook.ts";
import type { TaskProcess } from "../../ports/task-host.ts";
import { Latch } from "../../util/latch.ts";
import { waitUpTo } from "../../util/waiting.ts";
import type { TaskConfinement } from "../cgroup/task-confinement.ts";
import type { HookChain } from "../hook-chain.ts";
import type { LiveTask } from "../live-task.ts";
import type { RunnerContext } from "../options.ts";
import { persistently } from "../persistently.ts";
import { events } from "../state/task-events.ts";

const EXIT_AFTER_KILL_MS = 30_000;

/** Ends a task's runs: politely first, and then for certain. */
export class TaskStopper {
  readonly #context: RunnerContext;
  readonly #task: LiveTask;
  readonly #confinement: TaskConfinement;
  readonly #hooks: HookChain<TaskScope>;
  readonly #hurry = new Latch();

  constructor(context: RunnerContext, task: LiveTask, confinement: TaskConfinement, hooks: HookChain<TaskScope>) {
    this.#context = context;
    this.#task = task;
    this.#confinement = confinement;
    this.#hooks = hooks;
  }

  /** Cuts short the shutdown delay and the grace period, from now on. */
  hurry(): void {
    this.#hurry.open();
  }

  /** Signal, wait for `kill_timeout`, kill everything. */
  async terminate(process: TaskProcess, exited: Promise<void>, hasExited: () => boolean): Promise<void> {
    const { clock, config, detached } = this.#context;
    const task = this.#task;
    const over = Promise.race([exited, this.#hurry.promise]);
    if (this.#hooks.has("prekill")) await this.#hooks.prekill(this.#hurry.promise);
    const skipDelay = task.placed.allocation.DesiredTransition?.NoShutdownDelay;
    const delayMs = skipDelay ? 0 : toMilliseconds(task.placed.task.ShutdownDelay);
    if (delayMs > 0) {
      task.emit(events.shutdownDelay(delayMs));
      await waitUpTo(clock, delayMs, over);
    }
    const { KillSignal, KillTimeout } = task.placed.task;
    const signal = signalNamed(KillSignal || process.stopSignal || "SIGINT");
    const timeoutMs = Math.min(toMilliseconds(KillTimeout), config.client.maxKillTimeoutMs);
    await persistently(this.#context, task, () => process.signal(signal));
    task.emit(events.killing(signal, timeoutMs));
    await waitUpTo(clock, timeoutMs, over);
    detached.throwIfAborted();
    if (hasExited()) return;
    // By pid as well, in case someone has moved it out of its cgroup.
    await persistently(this.#context, task, () =>
      Promise.all([this.#confinement.killAll(process), process.signal("SIGKILL")]),
    );
    await waitUpTo(clock, EXIT_AFTER_KILL_MS, exited, detached);
  }
}
