import { constants } from "node:os";
import { type Limits, type Stats, withoutUnsupported } from "@cgwarden/core";
import type { PlacedTask } from "../../model/placed-task.ts";
import { cgroupName } from "../../model/task-names.ts";
import type { TaskFolder } from "../../ports/folders.ts";
import type { TaskExit, TaskLaunch, TaskProcess } from "../../ports/task-host.ts";
import { TaskCgroup } from "../cgroup/task-cgroup.ts";
import type { RunnerContext } from "../options.ts";
import { unenforceable, usesCgroup } from "../refusals.ts";
import type { TaskRecord } from "../state/record.ts";
import { type EventDraft, events } from "../state/task-events.ts";
import { planTask, type TaskPlan } from "./task-plan.ts";

/** How long after an OOM kill a task's death by SIGKILL is put down to it. Freeing much memory takes a while. */
const OOM_BLAME_MS = 10_000;

/** What a task has on the host: its folder, its cgroup and its processes. `TaskRunner` decides when. */
export class TaskWorkload {
  placed: PlacedTask;
  readonly cgroup: TaskCgroup | undefined;
  /** By id, the ended runs that `recover` stepped over. The host must keep them until the record is stored. */
  readonly missedRuns = new Map<string, TaskProcess>();
  readonly #context: RunnerContext;
  readonly #record: TaskRecord;
  readonly #emit: (event: EventDraft) => void;
  #built = false;
  #rendered = false;
  #lastOomKillMs = Number.NEGATIVE_INFINITY;

  constructor(context: RunnerContext, placed: PlacedTask, record: TaskRecord, emit: (event: EventDraft) => void) {
    this.#context = context;
    this.placed = placed;
    this.#record = record;
    this.#emit = emit;
    // A task that got a cgroup before `no_cgroups` was switched on keeps it.
    const isConfined = usesCgroup(context, placed.task) || record.limits !== undefined;
    const backend = isConfined ? context.enforcement.cgroups : undefined;
    const name = cgroupName(placed.allocation.ID, placed.task.Name);
    this.cgroup = backend && new TaskCgroup(backend, name, () => void this.reportOomKills());
  }

  get runId(): string {
    return this.#idOfRun(this.#record.run);
  }

  /** Makes all that the next run needs, and returns how to launch it. */
  async prepare(): Promise<TaskLaunch> {
    const { folders } = this.#context;
    const { ID } = this.placed.allocation;
    const planned = this.placed;
    let plan = planTask(this.#context, planned);
    if (!this.#built) {
      if (this.#record.run === 0) this.#emit(events.setup());
      const unenforced = unenforceable(this.#context, this.placed.task, plan.limits());
      if (unenforced.length > 0 && this.#context.enforcement.bestEffort) this.#emit(events.notEnforced(unenforced));
      await folders.build(ID, this.#folder());
      this.#built = true;
    }
    if (this.cgroup) {
      const reused = this.cgroup.group !== undefined;
      const wanted = (): Limits => (this.placed === planned ? this.#enforced(plan.limits()) : this.limits());
      const group = await this.cgroup.prepare(wanted);
      this.#record.limits = this.cgroup.limits;
      this.#record.oomKillsSeen = reused ? ((await group.oomKills()) ?? 0) : 0;
      plan = await this.#withCores(plan);
    }
    if (!this.#rendered || this.placed.task.RestartPolicy.RenderTemplates) {
      await folders.write(ID, this.#folder(), plan.files);
      this.#rendered = true;
    }
    this.#lastOomKillMs = Number.NEGATIVE_INFINITY;
    return this.#launchOf(plan);
  }

  start(launch: TaskLaunch): Promise<TaskProcess> {
    const { host } = this.#context;
    return this.cgroup ? this.cgroup.admit((cgroup) => host.start({ ...launch, cgroup })) : host.start(launch);
  }

  /** The run that an earlier agent started, if it did. */
  async recover(): Promise<TaskProcess | undefined> {
    await this.cgroup?.reopen(this.#record.limits ?? {});
    if (this.#record.finished) return undefined;
    let plan: TaskPlan;
    try {
      plan = planTask(this.#context, this.placed);
    } catch (error) {
      // What cannot be planned was never started.
      if (this.#record.state.State !== "running") return undefined;
      throw error;
    }
    const pids = (await this.cgroup?.group?.processes()) ?? [];
    // A crash can leave a v1 group half made, and its limits unreadable until the next start or repair mends it.
    const launch = this.#launchOf(await this.#withCores(plan).catch(() => plan));
    const { host } = this.#context;
    let process = await host.recover(launch, pids);
    // While the disk was full, runs may have ended and begun that the record knows nothing of.
    while (process && !pids.includes(process.pid)) {
      const next = await host.recover({ ...launch, id: this.#idOfRun(this.#record.run + 1) }, []);
      if (!next) break;
      this.missedRuns.set(this.runId, process);
      this.#record.run++;
      process = next;
    }
    return process;
  }

  /** The limits that the task should have now. */
  limits(): Limits {
    return this.#enforced(planTask(this.#context, this.placed).limits());
  }

  /** Returns whether limits that the task had were changed. */
  async updateLimits(): Promise<boolean> {
    const known = this.#record.limits !== undefined;
    if (!(await this.cgroup?.update(() => this.limits()))) return false;
    this.#record.limits = this.cgroup?.limits;
    return known;
  }

  /** Resolves once no process of the task is left. */
  async killAll(process: TaskProcess | undefined): Promise<void> {
    const group = this.cgroup?.group;
    await (group ? group.kill() : process?.killTree());
  }

  async stats(process: TaskProcess | undefined): Promise<Stats | undefined> {
    return (this.cgroup?.group ?? process)?.stats();
  }

  /** Gives an event for the kills that have had none. */
  async reportOomKills(): Promise<void> {
    try {
      const group = this.cgroup?.group;
      if (!group || ((await group.oomKills()) ?? 0) <= this.#record.oomKillsSeen) return;
      const { memory } = await group.stats();
      const kills = (memory?.oomKills ?? 0) - this.#record.oomKillsSeen;
      if (kills <= 0) return;
      this.#record.oomKillsSeen += kills;
      this.#lastOomKillMs = this.#context.clock.now();
      const limit = this.cgroup?.limits.memory?.maxBytes;
      this.#emit(
        events.outOfMemory({ kills, limitBytes: limit === "max" ? undefined : limit, peakBytes: memory?.peakBytes }),
      );
    } catch (error) {
      this.#context.warn(`cannot read the OOM kills of ${this.runId}: ${error}`);
    }
  }

  /** SIGKILL proves nothing without the counter. A shell reports its child's as 137. */
  diedForMemory({ code, signal }: TaskExit): boolean {
    const { SIGKILL } = constants.signals;
    const killed = code === undefined ? (signal ?? SIGKILL) === SIGKILL : code === 128 + SIGKILL;
    return killed && this.#context.clock.now() - this.#lastOomKillMs < OOM_BLAME_MS;
  }

  async remove(): Promise<void> {
    await this.cgroup?.destroy();
    await this.#context.folders.release(this.placed.allocation.ID, this.#folder());
    this.#built = this.#rendered = false;
    this.#record.limits = undefined;
  }

  #idOfRun(run: number): string {
    return `${cgroupName(this.placed.allocation.ID, this.placed.task.Name)}.${run}`;
  }

  #enforced(limits: Limits): Limits {
    if (!this.#context.enforcement.bestEffort) return limits;
    return withoutUnsupported(limits, unenforceable(this.#context, this.placed.task, limits));
  }

  /** The tree chooses which cores a count gets, and the task's environment names them. */
  async #withCores(plan: TaskPlan): Promise<TaskPlan> {
    const group = this.cgroup?.group;
    const { task, resources } = this.placed;
    if (task.Resources.Cores === 0) return plan;
    const held = group ? (await group.limits()).cores : resources.Cpu.ReservedCores?.join(",");
    return typeof held === "string" ? planTask(this.#context, this.placed, held) : plan;
  }

  #launchOf(plan: TaskPlan): TaskLaunch {
    return { ...plan.launch, id: this.runId, cgroup: this.cgroup?.group?.membership };
  }

  #folder(): TaskFolder {
    const { Name, User, Driver, Resources } = this.placed.task;
    const isolated = Driver === "exec";
    return { task: Name, user: User || (isolated ? "nobody" : undefined), isolated, secretsMB: Resources.SecretsMB };
  }
}
