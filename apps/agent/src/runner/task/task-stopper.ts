import { sleep } from "@cgwarden/core";
import { messageOf } from "../../model/errors.ts";
import { toMilliseconds } from "../../model/units.ts";
import type { TaskProcess } from "../../ports/task-host.ts";
import { Latch } from "../../util/latch.ts";
import { waitUpTo } from "../../util/waiting.ts";
import type { RunnerContext } from "../options.ts";
import { type EventDraft, events } from "../state/task-events.ts";
import { signalNamed } from "./signals.ts";
import type { TaskWorkload } from "./task-workload.ts";

const EXIT_AFTER_KILL_MS = 30_000;
const LONGEST_RETRY_MS = 30_000;

/** Ends a task's runs: politely first, and then for certain. */
export class TaskStopper {
  readonly #context: RunnerContext;
  readonly #workload: TaskWorkload;
  readonly #emit: (event: EventDraft) => void;
  readonly #hurry = new Latch();

  constructor(context: RunnerContext, workload: TaskWorkload, emit: (event: EventDraft) => void) {
    this.#context = context;
    this.#workload = workload;
    this.#emit = emit;
  }

  /** Cuts short the shutdown delay and the grace period, from now on. */
  hurry(): void {
    this.#hurry.open();
  }

  /** Signal, wait for `kill_timeout`, kill everything. */
  async terminate(process: TaskProcess, exited: Promise<void>, hasExited: () => boolean): Promise<void> {
    const { clock, config, detached } = this.#context;
    const workload = this.#workload;
    const over = Promise.race([exited, this.#hurry.promise]);
    const skipDelay = workload.placed.allocation.DesiredTransition?.NoShutdownDelay;
    const delayMs = skipDelay ? 0 : toMilliseconds(workload.placed.task.ShutdownDelay);
    if (delayMs > 0) {
      this.#emit(events.shutdownDelay(delayMs));
      await waitUpTo(clock, delayMs, over);
    }
    const { KillSignal, KillTimeout } = workload.placed.task;
    const signal = signalNamed(KillSignal || "SIGINT");
    const timeoutMs = Math.min(toMilliseconds(KillTimeout), config.client.maxKillTimeoutMs);
    await this.persistently(() => process.signal(signal));
    this.#emit(events.killing(signal, timeoutMs));
    await waitUpTo(clock, timeoutMs, over);
    detached.throwIfAborted();
    if (hasExited()) return;
    // By pid as well, in case someone has moved it out of its cgroup.
    await this.persistently(() => Promise.all([workload.killAll(process), process.signal("SIGKILL")]));
    await waitUpTo(clock, EXIT_AFTER_KILL_MS, exited, detached);
  }

  /** Stopped means empty, so a step towards that is repeated until it works, and each new failure is an event. */
  async persistently(step: () => Promise<unknown>): Promise<void> {
    const { clock, detached } = this.#context;
    let reported: string | undefined;
    for (let delayMs = 100; ; delayMs = Math.min(2 * delayMs, LONGEST_RETRY_MS)) {
      detached.throwIfAborted();
      try {
        await step();
        return;
      } catch (error) {
        if (messageOf(error) !== reported) this.#emit(events.cleanupFailure(messageOf(error)));
        reported = messageOf(error);
      }
      await sleep(clock, delayMs, detached);
    }
  }
}
