import { constants } from "node:os";
import type { Cgroup, Limits } from "@cgwarden/core";
import type { TaskExit } from "../../ports/task-host.ts";
import type { LiveTask } from "../live-task.ts";
import type { RunnerContext } from "../options.ts";
import { events } from "../state/task-events.ts";
import type { TaskCgroup } from "./task-cgroup.ts";

/** How long after an OOM kill a task's death by SIGKILL is put down to it. Freeing much memory takes a while. */
const BLAME_MS = 10_000;

/** Turns a cgroup's count of OOM kills into events. */
export class OomWatch {
  readonly #context: RunnerContext;
  readonly #task: LiveTask;
  #lastKillMs = Number.NEGATIVE_INFINITY;

  constructor(context: RunnerContext, task: LiveTask) {
    this.#context = context;
    this.#task = task;
  }

  /** Before a run. `reused` is the group, if an earlier run has counted in it. */
  async reset(reused: Cgroup | undefined): Promise<void> {
    this.#task.record.oomKillsSeen = (await reused?.oomKills()) ?? 0;
    this.#lastKillMs = Number.NEGATIVE_INFINITY;
  }

  /** Gives an event for the kills that have had none. */
  async report(cgroup: TaskCgroup | undefined): Promise<void> {
    const { record } = this.#task;
    try {
      const group = cgroup?.group;
      if (!group || ((await group.oomKills()) ?? 0) <= record.oomKillsSeen) return;
      const { memory } = await group.stats();
      const kills = (memory?.oomKills ?? 0) - record.oomKillsSeen;
      if (kills <= 0) return;
      record.oomKillsSeen += kills;
      this.#lastKillMs = this.#context.clock.now();
      const limit = cgroup.limits.memory?.maxBytes;
      this.#task.emit(
        events.outOfMemory({ kills, limitBytes: limit === "max" ? undefined : limit, peakBytes: memory?.peakBytes }),
      );
    } catch (error) {
      this.#context.warn(`cannot read the OOM kills of ${this.#task.runId}: ${error}`);
    }
  }

  /** For a kill that only the task's engine has seen. */
  reportWitnessed({ memory }: Limits): void {
    const hasCounted = this.#lastKillMs > Number.NEGATIVE_INFINITY;
    if (hasCounted) return;
    this.#lastKillMs = this.#context.clock.now();
    this.#task.emit(
      events.outOfMemory({ kills: 1, limitBytes: memory?.maxBytes === "max" ? undefined : memory?.maxBytes }),
    );
  }

  /** SIGKILL proves nothing without the counter. A shell reports its child's as 137. */
  explains({ code, signal }: TaskExit): boolean {
    const { SIGKILL } = constants.signals;
    const killed = code === undefined ? (signal ?? SIGKILL) === SIGKILL : code === 128 + SIGKILL;
    return killed && this.#context.clock.now() - this.#lastKillMs < BLAME_MS;
  }
}
