import { join } from "node:path";
import { interpolate, type Task } from "@cgwarden/jobspec";
import { messageOf } from "../../model/errors.ts";
import { type LimitSettings, withoutReferences } from "../../model/limit-settings.ts";
import { folderName, runId } from "../../model/task-names.ts";
import { MIB } from "../../model/units.ts";
import type { Driver, RunSpec } from "../../ports/driver.ts";
import type { Additions, TaskScope } from "../../ports/hook.ts";
import type { LogFiles, TaskProcess } from "../../ports/task-host.ts";
import type { TaskConfinement } from "../cgroup/task-confinement.ts";
import { HookChain } from "../hook-chain.ts";
import type { LiveTask } from "../live-task.ts";
import type { RunnerContext } from "../options.ts";
import { persistently } from "../persistently.ts";
import type { RecordWriter } from "../state/record-writer.ts";
import { events } from "../state/task-events.ts";
import { isAbortOf } from "./start-failure.ts";
import { RunnerTaskScope } from "./task-scope.ts";

export interface Recovery {
  readonly process?: TaskProcess | undefined;
  /** By id, the ended runs that the record had missed. The driver must keep them until the record is stored. */
  readonly missed: ReadonlyMap<string, TaskProcess>;
}

/** Takes a task through its hooks and its cgroup to its driver. `TaskRunner` decides when. */
export class TaskLauncher {
  readonly scope: RunnerTaskScope;
  readonly hooks: HookChain<TaskScope>;
  readonly #context: RunnerContext;
  readonly #task: LiveTask;
  readonly #confinement: TaskConfinement;
  /** What the hooks gave for the latest run. */
  #additions: Additions | undefined;
  #announced: "setup" | "limits" | undefined;

  constructor(context: RunnerContext, task: LiveTask, confinement: TaskConfinement, writer: RecordWriter) {
    this.#context = context;
    this.#task = task;
    this.#confinement = confinement;
    this.scope = new RunnerTaskScope(context, task, confinement);
    this.hooks = new HookChain<TaskScope>(context, context.features.taskHooks, this.scope, task.record, writer);
  }

  limitSettings(): LimitSettings {
    const { task } = this.scope;
    const { features } = this.#context;
    const entry = features.driverEntry(task);
    const written = entry.readConfig(task);
    const known = withoutReferences(written);
    const isWhole = known.ioLimits.length === written.ioLimits.length;
    const settings = isWhole || !this.#additions ? known : this.#specOf(this.#additions).config;
    return { ...settings, pidsLimit: settings.pidsLimit ?? entry.defaultLimits?.(features.context).pidsLimit };
  }

  /** Starts the next run, once `shared` has what the allocation's hooks give. A failure is an event, and is thrown. */
  async launch(shared: Promise<Additions>, signal: AbortSignal): Promise<TaskProcess> {
    const { queueStart, features } = this.#context;
    let describe = events.setupFailure;
    try {
      const earlier = await shared;
      const driver = await this.#driver();
      const start = (run: RunSpec): Promise<TaskProcess> => {
        signal.throwIfAborted();
        describe = events.driverFailure;
        return this.#confinement.admit((cgroup) => driver.start({ ...run, cgroup }, signal));
      };
      const { task } = this.scope;
      const maySetUpSlowly =
        task.Resources.Cores > 0 || features.table.taskHooks.afterCgroup.some((hook) => hook.wanted(this.scope));
      // With nothing to wait for, set-up shares the start's place: a burst then launches some tasks as it sets up others.
      if (!driver.prepare && !maySetUpSlowly) {
        return await queueStart(async () => start(await this.#setUp(earlier, signal)));
      }
      const run = await this.#setUp(earlier, signal);
      describe = events.driverFailure;
      await driver.prepare?.(run, signal);
      const pacesItself = features.capabilities(task).filesystem === "image";
      return await (pacesItself ? start(run) : queueStart(() => start(run)));
    } catch (error) {
      if (!isAbortOf(signal, error)) this.#task.emit(describe(messageOf(error)));
      throw error;
    }
  }

  /** Looks for the run that an earlier agent started. The record may be behind, so it is no guide to whether one did. */
  async recover(shared: Additions): Promise<Recovery> {
    const { record } = this.#task;
    const missed = new Map<string, TaskProcess>();
    this.hooks.inherit();
    await this.#confinement.reopen();
    if (record.finished) return { missed };
    // A crash can leave a v1 group half made, and its limits unreadable until the next start or repair mends it.
    this.scope.cores = await this.#confinement.cores().catch(() => undefined);
    const additions = await this.hooks.restore(shared);
    let run: RunSpec;
    try {
      run = this.#specOf(additions);
    } catch (error) {
      // What cannot be described was never started.
      if (record.state.State !== "running") return { missed };
      throw error;
    }
    this.#additions = additions;
    const driver = await this.#driver();
    const pids = (await this.#confinement.group?.processes()) ?? this.#recordedPids();
    let process = await driver.recover(run, pids);
    // While the disk was full, runs may have ended and begun that the record knows nothing of.
    while (process && !pids.includes(process.pid)) {
      const next = await driver.recover(
        { ...run, id: runId(this.scope.allocation.ID, record.name, record.run + 1) },
        [],
      );
      if (!next) break;
      missed.set(this.#task.runId, process);
      record.run++;
      record.live = undefined;
      process = next;
    }
    return { process, missed };
  }

  /** After the last run. The cgroup goes first, so that no process outlives what the hooks gave it. */
  async tearDown(): Promise<void> {
    await persistently(this.#context, this.#task, () => this.#confinement.destroy());
    await this.hooks.stop();
    this.#additions = this.#announced = undefined;
  }

  /** Makes all that the next run needs on the host. */
  async #setUp(shared: Additions, signal: AbortSignal): Promise<RunSpec> {
    signal.throwIfAborted();
    const { beforeCgroup, afterCgroup } = this.#context.features.table.taskHooks;
    if (!this.#announced && this.#task.record.run === 0) this.#task.emit(events.setup());
    const early = await this.hooks.prestart(shared, signal, beforeCgroup);
    this.#announced ??= "setup";
    signal.throwIfAborted();
    await this.#confinement.prepare();
    this.scope.cores = await this.#confinement.cores();
    const additions = await this.hooks.prestart(early, signal, afterCgroup);
    const run = this.#specOf(additions);
    this.#additions = additions;
    // A hook may have given the variable that names a disk.
    if (run.config.ioLimits.length > 0) await this.#confinement.applyLimits();
    if (this.#announced === "setup") this.#confinement.reportUnenforced(run.config);
    this.#announced = "limits";
    return run;
  }

  /** In case the host has lost its own record, as when the keeper's folder is removed. */
  #recordedPids(): number[] {
    const { bootId, birthOf } = this.#context;
    const { live } = this.#task.record;
    return live?.birth !== undefined && live.bootId === bootId && birthOf(live.pid) === live.birth ? [live.pid] : [];
  }

  #driver(): Promise<Driver> {
    const { features } = this.#context;
    return features.driver(features.driverEntry(this.scope.task));
  }

  #specOf(additions: Additions): RunSpec {
    const { task, onHost, folder } = this.scope;
    const { env, resolve } = this.scope.environment(additions, "task");
    return {
      ...onHost,
      id: this.#task.runId,
      config: this.#context.features.driverEntry(task).readConfig(task, (text) => interpolate(text, resolve)),
      env: Object.fromEntries(env),
      mounts: additions.mounts,
      network: additions.network,
      user: folder.user ?? (task.User || undefined),
      placed: this.#task.placed,
      confinement: this.#confinement,
      logs: logFiles(task, onHost.sharedDirectory),
      cgroup: this.#confinement.group?.membership,
    };
  }
}

function logFiles({ Name, LogConfig }: Task, sharedDirectory: string): LogFiles | undefined {
  const { Disabled, MaxFiles, MaxFileSizeMB } = LogConfig;
  if (Disabled) return undefined;
  const directory = join(sharedDirectory, "logs");
  return { directory, name: folderName(Name), maxFiles: MaxFiles, maxFileBytes: MaxFileSizeMB * MIB };
}
