import { type Cgroup, type Limits, type Membership, type Stats, withoutUnsupported } from "@cgwarden/core";
import { messageOf } from "../../model/errors.ts";
import type { LimitSettings } from "../../model/limit-settings.ts";
import { cgroupName } from "../../model/task-names.ts";
import type { TaskExit, TaskProcess } from "../../ports/task-host.ts";
import type { LiveTask } from "../live-task.ts";
import type { RunnerContext } from "../options.ts";
import { events } from "../state/task-events.ts";
import { findDisk } from "./disks.ts";
import { OomWatch } from "./oom-watch.ts";
import { TaskCgroup } from "./task-cgroup.ts";
import { taskLimits } from "./task-limits.ts";
import { unenforceable } from "./unenforceable.ts";

/** A group that has stood empty for longer, as during a download, is ensured again: systemd may have tidied it. */
const TRUSTED_EMPTY_MS = 1000;

/** Holds a task to its limits, whatever its driver. With no cgroup it makes do with the main process. */
export class TaskConfinement {
  readonly #context: RunnerContext;
  readonly #task: LiveTask;
  readonly #cgroup: TaskCgroup | undefined;
  readonly #oom: OomWatch;
  #preparedAtMs = 0;

  constructor(context: RunnerContext, task: LiveTask) {
    this.#context = context;
    this.#task = task;
    this.#oom = new OomWatch(context, task);
    const { placed, record } = task;
    // A task that got a cgroup before `no_cgroups` was switched on keeps it.
    const isConfined = !context.features.skipsCgroups(placed.task) || record.limits !== undefined;
    const backend = isConfined ? context.enforcement.cgroups : undefined;
    const name = cgroupName(placed.allocation.ID, placed.task.Name);
    this.#cgroup = backend && new TaskCgroup(backend, name, () => void this.reportOomKills());
  }

  get group(): Cgroup | undefined {
    return this.#cgroup?.group;
  }

  /** Takes over the group that an earlier agent left, if there is one. */
  async reopen(): Promise<void> {
    await this.#cgroup?.reopen(this.#task.record.limits ?? {});
  }

  /** Before each run: the group exists, is empty, and has the limits that are known by now. */
  async prepare(): Promise<void> {
    if (!this.#cgroup) return;
    const isReused = this.group !== undefined;
    const group = await this.#cgroup.prepare(() => this.#enforced());
    this.#task.record.limits = this.#cgroup.limits;
    await this.#oom.reset(isReused ? group : undefined);
    this.#preparedAtMs = this.#context.clock.now();
  }

  /** The list of cores that the task holds. The tree chooses which a count gets. */
  async cores(): Promise<string | undefined> {
    const { task, resources } = this.#task.placed;
    if (task.Resources.Cores === 0) return undefined;
    const held = this.group ? (await this.group.limits()).cores : resources.Cpu.ReservedCores?.join(",");
    return typeof held === "string" ? held : undefined;
  }

  reportUnenforced(settings: LimitSettings): void {
    const unenforced = unenforceable(this.#context, this.#task.placed.task, this.#asked(settings));
    if (unenforced.length > 0 && this.#context.enforcement.bestEffort) this.#task.emit(events.notEnforced(unenforced));
  }

  async admit<T>(start: (membership: Membership | undefined) => Promise<T>): Promise<T> {
    if (!this.#cgroup) return start(undefined);
    if (this.#context.clock.now() - this.#preparedAtMs > TRUSTED_EMPTY_MS) await this.prepare();
    return this.#cgroup.admit(start);
  }

  /** Returns whether limits that the task had were changed. A task with no group yet gets them at its start. */
  async applyLimits(): Promise<boolean> {
    const { record } = this.#task;
    const known = record.limits !== undefined;
    if (!(await this.#cgroup?.update(() => this.#enforced()))) return false;
    record.limits = this.#cgroup?.limits;
    return known;
  }

  /** After a change to the job. */
  async update(): Promise<void> {
    const task = this.#task;
    if (task.record.finished || !this.#cgroup) return;
    try {
      if (await this.applyLimits()) task.emit(events.limitsUpdated());
    } catch (error) {
      // Such as v1 refusing a memory limit below what is in use. The task must not run on under the old limits.
      if (task.process) task.restart(events.updateFailure(messageOf(error)));
    }
  }

  async repairDrift(): Promise<void> {
    const task = this.#task;
    if (!this.#cgroup || !task.process) return;
    try {
      const drift = await this.#cgroup.repair(
        () => this.#enforced(),
        () => task.process?.pid,
      );
      if (drift.length > 0) task.emit(events.driftRepaired(drift));
    } catch (error) {
      this.#context.warn(`cannot put back the limits of ${task.runId}: ${messageOf(error)}`);
    }
  }

  /** Resolves once no process of the task is left. */
  async killAll(process: TaskProcess | undefined): Promise<void> {
    await (this.group ? this.group.kill() : process?.killTree());
  }

  async stats(): Promise<Stats | undefined> {
    return (this.group ?? this.#task.process)?.stats();
  }

  reportOomKills(): Promise<void> {
    return this.#oom.report(this.#cgroup);
  }

  diedForMemory(exit: TaskExit): boolean {
    return this.#oom.explains(exit);
  }

  async destroy(): Promise<void> {
    await this.#cgroup?.destroy();
    this.#task.record.limits = undefined;
  }

  /** Stops watching, and leaves the group as it is. */
  release(): void {
    this.#cgroup?.release();
  }

  #asked(config: LimitSettings): Limits {
    const { task, resources } = this.#task.placed;
    const { mhzPerCore } = this.#context;
    return taskLimits({ resources, coreCount: task.Resources.Cores, config, mhzPerCore, findDisk });
  }

  #enforced(): Limits {
    const limits = this.#asked(this.#task.limitSettings());
    if (!this.#context.enforcement.bestEffort) return limits;
    return withoutUnsupported(limits, unenforceable(this.#context, this.#task.placed.task, limits));
  }
}
