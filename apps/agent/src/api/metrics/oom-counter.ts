import type { Release } from "@cgwarden/core";
import type { TaskEvent } from "../../model/allocation.ts";
import type { NodeRunner, RunningAllocation } from "../../ports/node-runner.ts";

/** Counts OOM kills by their events, since the kernel's count goes with the cgroup, often before anyone has read it. */
export class OomCounter {
  readonly close: Release;
  readonly #counts = new WeakMap<RunningAllocation, Map<string, number>>();

  constructor(runner: NodeRunner) {
    for (const running of runner.list()) {
      for (const [task, state] of Object.entries(running.state.TaskStates)) {
        for (const event of state.Events) this.#note(running, task, event);
      }
    }
    this.close = runner.onEvent((allocation, task, event) => this.#note(runner.get(allocation.ID), task, event));
  }

  count(running: RunningAllocation, task: string): number {
    return this.#counts.get(running)?.get(task) ?? 0;
  }

  #note(running: RunningAllocation | undefined, task: string, event: TaskEvent): void {
    const kills = Number(event.Details.oom_kills);
    if (!running || !kills) return;
    const counts = this.#counts.get(running) ?? new Map<string, number>();
    this.#counts.set(running, counts.set(task, (counts.get(task) ?? 0) + kills));
  }
}
