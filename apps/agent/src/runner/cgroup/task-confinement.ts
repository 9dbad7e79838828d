import {
  type Cgroup,
  formatCpuSet,
  type Limits,
  type Membership,
  type Stats,
  sleep,
  withoutUnsupported,
} from "@cgwarden/core";
import { messageOf } from "../../model/errors.ts";
import type { LimitSettings } from "../../model/limit-settings.ts";
import { numaAffinity } from "../../model/numa.ts";
import { cgroupName } from "../../model/task-names.ts";
import type { RunConfinement } from "../../ports/driver.ts";
import type { TaskExit, TaskProcess } from "../../ports/task-host.ts";
import type { LiveTask } from "../live-task.ts";
import type { RunnerContext } from "../options.ts";
import { events } from "../state/task-events.ts";
import { findDisk } from "./disks.ts";
import { withNumaNode } from "./numa-node.ts";
import { OomWatch } from "./oom-watch.ts";
import { TaskCgroup } from "./task-cgroup.ts";
import { taskLimits } from "./task-limits.ts";
import { unenforceable } from "./unenforceable.ts";

/** A group that has stood empty for longer, as during a download, is ensured again: systemd may have tidied it. */
const TRUSTED_EMPTY_MS = 1000;
/** Podman keeps its helpers in the task's cgroup, and they tidy up after the container. */
const HELPERS_END_MS = 10_000;
const HELPERS_POLL_MS = 100;

/** Holds a task to its limits, whatever its driver. With no cgroup it makes do with the main process. */
export class TaskConfinement implements RunConfinement {
  readonly #context: RunnerContext;
  readonly #task: LiveTask;
  readonly #cgroup: TaskCgroup | undefined;
  readonly #oom: OomWatch;
  #preparedAtMs = 0;
  #numaNode: number | undefined;

  constructor(context: RunnerContext, task: LiveTask) {
    this.#context = context;
    this.#task = task;
    this.#oom = new OomWatch(context, task);
    const { placed, record } = task;
    this.#numaNode = record.limits?.numaNode;
    // A task that got a cgroup before `no_cgroups` was switched on keeps it.
    const isConfined = !context.features.skipsCgroups(placed.task) || record.limits !== undefined;
    const backend = isConfined ? context.enforcement.cgroups : undefined;
    const name = cgroupName(placed.allocation.ID, placed.task.Name);
    this.#cgroup = backend && new TaskCgroup(backend, name, () => void this.reportOomKills());
  }

  get group(): Cgroup | undefined {
    return this.#cgroup?.group;
  }

  get isStrict(): boolean {
    return this.#cgroup !== undefined && !this.#context.enforcement.bestEffort;
  }

  limits(): Limits {
    return this.#enforced();
  }

  async allowedCores(): Promise<string | undefined> {
    const own = (await this.cores()) ?? this.#task.limitSettings().cpusetCpus;
    const shared = own === undefined ? (await this.#context.enforcement.cgroups?.cores())?.shared : undefined;
    return shared ? formatCpuSet(shared) : own;
  }

  async containerParent(): Promise<string | undefined> {
    return this.group?.containerParent?.();
  }

  /** Takes over the group that an earlier agent left, if there is one. */
  async reopen(): Promise<void> {
    await this.#cgroup?.reopen(this.#task.record.limits ?? {});
  }

  /** Before each run: the group exists, is empty, and has the limits that are known by now. */
  async prepare(): Promise<void> {
    const cgroup = this.#cgroup;
    if (!cgroup) return;
    const isReused = this.group !== undefined;
    const group = await this.#onNumaNode(() => cgroup.prepare(() => this.#enforced()));
    this.#task.record.limits = cgroup.limits;
    await this.#oom.reset(isReused ? group : undefined);
    if (cgroup.limits.cores) await this.#context.features.followCores();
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
    const update = async (): Promise<boolean | undefined> => this.#cgroup?.update(() => this.#enforced());
    if (!(await (this.group ? this.#onNumaNode(update) : update()))) return false;
    record.limits = this.#cgroup?.limits;
    return known;
  }

  /** After a change to the job. */
  async update(): Promise<void> {
    const task = this.#task;
    if (task.record.finished) return;
    try {
      const hadCores = Boolean(this.#cgroup?.limits.cores);
      const changed = await this.applyLimits();
      await task.process?.updateLimits?.();
      if (changed) task.emit(events.limitsUpdated());
      if (changed && (hadCores || this.#cgroup?.limits.cores)) await this.#followCores();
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
        () => task.process,
      );
      if (drift.length > 0) task.emit(events.driftRepaired(drift));
    } catch (error) {
      this.#context.warn(`cannot put back the limits of ${task.runId}: ${messageOf(error)}`);
    }
  }

  /** Resolves once no process of the task is left. */
  async killAll(process: TaskProcess | undefined): Promise<void> {
    if (!this.group || process?.ownCgroup) await process?.killTree();
    for (let waitedMs = 0; process?.ownCgroup === "inside" && waitedMs < HELPERS_END_MS; waitedMs += HELPERS_POLL_MS) {
      if (!(await this.group?.processes())?.length) break;
      await sleep(this.#context.clock, HELPERS_POLL_MS);
    }
    await this.group?.kill();
  }

  async stats(): Promise<Stats | undefined> {
    const { process } = this.#task;
    return (process?.ownCgroup === "outside" ? process : (this.group ?? process))?.stats();
  }

  async reportOomKills(exit?: TaskExit): Promise<void> {
    await this.#oom.report(this.#cgroup);
    if (exit?.oomKilled) this.#oom.reportWitnessed(this.#cgroup?.limits ?? this.limits());
  }

  diedForMemory(exit: TaskExit): boolean {
    return this.#oom.explains(exit);
  }

  async destroy(): Promise<void> {
    const hadCores = Boolean(this.#cgroup?.limits.cores);
    await this.#cgroup?.destroy();
    this.#task.record.limits = undefined;
    if (hadCores) void this.#followCores();
  }

  /** Stops watching, and leaves the group as it is. */
  release(): void {
    this.#cgroup?.release();
  }

  /** A failure is tried again with the next check for drift. */
  async #followCores(): Promise<void> {
    await this.#context.features.followCores().catch((error: unknown) => this.#context.warn(messageOf(error)));
  }

  #onNumaNode<T>(reserve: () => Promise<T>): Promise<T> {
    const { placed } = this.#task;
    const { enforcement, numaNodes = [] } = this.#context;
    if (!enforcement.cgroups || !numaAffinity(placed.task)) return reserve();
    return withNumaNode(
      enforcement.cgroups,
      numaNodes,
      placed,
      cgroupName(placed.allocation.ID, placed.task.Name),
      (node) => {
        this.#numaNode = node;
        return reserve();
      },
    );
  }

  #asked(config: LimitSettings): Limits {
    const { task, resources } = this.#task.placed;
    const { mhzPerCore } = this.#context;
    const limits = taskLimits({ resources, coreCount: task.Resources.Cores, config, mhzPerCore, findDisk });
    return this.#numaNode === undefined || !limits.cores ? limits : { ...limits, numaNode: this.#numaNode };
  }

  #enforced(): Limits {
    const limits = this.#asked(this.#task.limitSettings());
    if (!this.#context.enforcement.bestEffort) return limits;
    return withoutUnsupported(limits, unenforceable(this.#context, this.#task.placed.task, limits));
  }
}
