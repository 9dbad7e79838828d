import type { Release } from "@cgwarden/core";
import { type Job, validateJob } from "@cgwarden/jobspec";
import { scheduleProblems } from "../../model/batch.ts";
import { UserError } from "../../model/errors.ts";
import type { JobRef, PlacedAllocation } from "../../model/scheduler-records.ts";
import { jobKey } from "../../model/scheduler-records.ts";
import type { BatchScheduler } from "../../ports/batch.ts";
import type { NodeRunner } from "../../ports/node-runner.ts";
import type {
  DeploymentAction,
  DeploymentResult,
  DrainRequest,
  JobProgress,
  NodeResult,
  PlanResult,
  RegisterOptions,
  RevertRequest,
  ScaleRequest,
  ScalingNote,
  Scheduler,
  SchedulerState,
  StopOptions,
  Topic,
  WriteResult,
} from "../../ports/scheduler.ts";
import type { Store } from "../../ports/store.ts";
import { Indexes } from "../../util/indexes.ts";
import { Listeners } from "../../util/listeners.ts";
import { wallTime } from "../../util/steady-clock.ts";
import { type Evaluated, evaluateWaiting } from "./apply/evaluate.ts";
import { failuresOf } from "./apply/evaluations.ts";
import { markStable, steer, versionToRevertTo } from "./apply/releases.ts";
import {
  deregister,
  drain,
  noteScaling,
  reevaluate,
  register,
  scale,
  scaledJob,
  stopAllocation,
} from "./apply/requests.ts";
import { evaluateAll, setDrain, setEligibility } from "./apply/standing.ts";
import { refOf } from "./apply/versions.ts";
import type { World } from "./apply/world.ts";
import { createBatchScheduler } from "./batch/batch-scheduler.ts";
import { loadCalendarFor } from "./batch/parent.ts";
import { type CollectionSettings, Collector } from "./collector.ts";
import type { CoreSource } from "./foreign-cores.ts";
import { hasEnded } from "./plan/plan.ts";
import { Reactor } from "./reactor.ts";
import { serviceRefusals } from "./refusals.ts";
import { Summaries } from "./state/summaries.ts";
import { changesDemand, type Edit } from "./state/tables.ts";
import { Transactions } from "./state/transactions.ts";
import { createView } from "./state/view.ts";

interface Parts {
  readonly world: World;
  readonly runner: NodeRunner;
  readonly store: Store;
  readonly cgroups: CoreSource | undefined;
  readonly collection: CollectionSettings | undefined;
  readonly onError: (error: unknown) => void;
}

/** Turns requests into transactions, and hands the runner what they made durable. */
export class LocalScheduler implements Scheduler {
  readonly state: SchedulerState;
  readonly batch: BatchScheduler;
  readonly #parts: Parts;
  readonly #indexes: Indexes<Topic>;
  readonly #summaries: Summaries;
  readonly #transactions: Transactions;
  readonly #reactor: Reactor;
  readonly #collector: Collector;
  readonly #listeners = new Listeners<[job: JobRef]>();
  #unsubscribe: Release | undefined;
  #closed = false;

  constructor(parts: Parts) {
    const { world, store } = parts;
    this.#parts = parts;
    this.#indexes = new Indexes(world.tables.index);
    this.#summaries = new Summaries(world.tables);
    this.state = createView(world.tables, this.#indexes, this.#summaries);
    const transactions = new Transactions(world.tables, store, (edits) => this.#committed(edits));
    this.#transactions = transactions;
    this.#reactor = new Reactor({ ...parts, transactions });
    this.#collector = new Collector({ ...parts, transactions, settings: parts.collection });
    this.batch = createBatchScheduler({
      world,
      refusals: (job) => this.refusals(job),
      prepare: (job) => this.#prepare(job),
      preview: (work) => transactions.preview(work),
      write: (work) => this.#write(work),
    });
  }

  async restore(): Promise<void> {
    const { runner, world } = this.#parts;
    await loadCalendarFor([...world.tables.all.versions.values()].map(({ job }) => job));
    const known = [...world.tables.all.allocations.values()].filter(({ collected }) => !collected);
    // The runner may have lost its record of an ended allocation to a collection cut short. It must not run it again.
    await runner.restore(known.map((each) => (hasEnded(each) ? { ...each, DesiredStatus: "stop" } : each)));
    this.#unsubscribe = runner.onState((id, state) => this.#reactor.report(id, state));
    this.revisitAll();
    this.#reactor.watchDrain();
    for (const { allocation, state } of runner.list()) this.#reactor.report(allocation.ID, state);
    await this.#reactor.refreshForeignCores();
    await this.#reactor.idle();
    if (world.tables.all.jobs.size > 0) this.#collector.notice();
  }

  /** For a node that may now suit a job that it did not. Before the restore has ended, that sees to it. */
  revisitAll(): void {
    if (!this.#unsubscribe) return;
    for (const head of this.#parts.world.tables.all.jobs.values()) this.#reactor.revisit(head);
  }

  refusals(job: Job): string[] {
    const { runner, world } = this.#parts;
    return [...(world.rollsOut ? serviceRefusals(job, world.node) : []), ...runner.refusals(job)];
  }

  async register(job: Job, options: RegisterOptions = {}): Promise<WriteResult> {
    await this.#admit(job);
    return this.#request((world) => register(world, job, options));
  }

  async plan(job: Job): Promise<PlanResult> {
    await this.#admit(job);
    const previous = this.state.job(refOf(job));
    const { plan } = this.#transactions.preview(() => register(this.#parts.world, job, {}));
    return {
      previous,
      JobModifyIndex: previous?.JobModifyIndex ?? 0,
      DesiredTGUpdates: Object.fromEntries([...plan.groups].map(([name, { changes }]) => [name, changes])),
      FailedTGAllocs: failuresOf(plan),
    };
  }

  deregister(job: JobRef, options: StopOptions & { readonly purge?: boolean } = {}): Promise<WriteResult> {
    return this.#request((world) => deregister(world, job, options));
  }

  async scale(ref: JobRef, request: ScaleRequest): Promise<WriteResult> {
    await this.#reactor.refreshForeignCores();
    return this.#request((world) => {
      const job = scaledJob(world, ref, request);
      refuse(validateJob(job).map(({ message }) => message));
      return scale(world, job, request);
    });
  }

  noteScaling(ref: JobRef, note: ScalingNote): Promise<{ Index: number }> {
    return this.#write((world) => noteScaling(world, ref, note));
  }

  async revert(ref: JobRef, request: RevertRequest): Promise<WriteResult> {
    await this.#admit(versionToRevertTo(this.#parts.world, ref, request).job);
    return this.#request((world) => {
      const { job, submission } = versionToRevertTo(world, ref, request);
      return register(world, job, { submission });
    });
  }

  markStable(ref: JobRef, version: number, isStable: boolean): Promise<{ Index: number }> {
    return this.#write((world) => markStable(world, ref, version, isStable));
  }

  evaluate(ref: JobRef, { forceReschedule = false } = {}): Promise<WriteResult> {
    return this.#request((world) => reevaluate(world, ref, forceReschedule));
  }

  async steerDeployment(id: string, action: DeploymentAction): Promise<DeploymentResult> {
    let RevertedJobVersion: number | null = null;
    const result = await this.#request((world) => {
      const steered = steer(world, id, action);
      RevertedJobVersion = steered.revertedTo ?? null;
      return steered;
    });
    return { ...result, RevertedJobVersion };
  }

  setDrain(request: DrainRequest): Promise<NodeResult> {
    return this.#nodeRequest((world) => setDrain(world, request));
  }

  setEligibility(isEligible: boolean): Promise<NodeResult> {
    return this.#nodeRequest((world) => setEligibility(world, isEligible));
  }

  evaluateNode(): Promise<NodeResult> {
    return this.#nodeRequest(evaluateAll);
  }

  stopAllocation(id: string, options: StopOptions = {}): Promise<WriteResult> {
    return this.#request((world) => stopAllocation(world, id, options));
  }

  collectGarbage(): Promise<void> {
    return this.#collector.sweep(true);
  }

  progress(job: JobRef): JobProgress | undefined {
    return this.#parts.world.tables.head(job)?.progress;
  }

  onChange(listener: (job: JobRef) => void): Release {
    return this.#listeners.add((job) => this.#guarded(() => listener(job)));
  }

  drain(): Promise<void> {
    const { world } = this.#parts;
    world.draining = true;
    return this.#transactions.run(() => drain(world));
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#unsubscribe?.();
    await Promise.all([this.#reactor.close(), this.#collector.close()]);
    await this.#transactions.idle();
  }

  async #admit(job: Job): Promise<void> {
    refuse([...this.refusals(job), ...(await scheduleProblems(job, wallTime(this.#parts.world.clock.now())))]);
    await this.#prepare(job);
  }

  async #prepare(job: Job): Promise<void> {
    await loadCalendarFor([job]);
    const reserves = job.TaskGroups.some(({ Tasks }) => Tasks.some(({ Resources }) => Resources.Cores > 0));
    if (reserves || this.#parts.world.foreign.reserved > 0) await this.#reactor.refreshForeignCores();
  }

  #request(work: (world: World) => Evaluated): Promise<WriteResult> {
    return this.#write((world) => {
      const { plan, evaluation } = work(world);
      // A limit that shrinks in place frees room with no report from the runner.
      if (plan.updates.length > 0) evaluateWaiting(world);
      const { ID = "", CreateIndex = 0, JobModifyIndex = 0 } = evaluation ?? {};
      return { EvalID: ID, EvalCreateIndex: CreateIndex, JobModifyIndex };
    });
  }

  async #nodeRequest(work: (world: World) => string[]): Promise<NodeResult> {
    await this.#reactor.refreshForeignCores();
    return this.#write((world) => ({ EvalIDs: work(world) }));
  }

  async #write<Result>(work: (world: World) => Result): Promise<Result & { Index: number }> {
    const { world } = this.#parts;
    if (this.#closed || world.draining) throw new UserError("the agent is shutting down");
    return this.#transactions.run(() => {
      const { edits, index } = world.tables;
      const before = edits.length;
      const result = work(world);
      // A transaction that changes nothing gives its index back.
      return { ...result, Index: edits.length > before ? world.tables.index : index - 1 };
    });
  }

  #committed(edits: readonly Edit[]): void {
    const { world, runner } = this.#parts;
    const { tables } = world;
    this.#summaries.follow(edits);
    for (const id of new Set(edits.filter(concernsRunner).map(({ key }) => key))) {
      const allocation = tables.all.allocations.get(id);
      if (allocation && !hasEnded(allocation)) this.#guarded(() => runner.apply(allocation));
    }
    const topics = new Set<Topic>();
    const jobs = new Map<string, JobRef>();
    for (const { table, job, key } of edits) {
      if (table === "standing") {
        this.#reactor.watchDrain();
        continue;
      }
      topics.add(table === "versions" ? "jobs" : table);
      jobs.set(jobKey(job), job);
      const head = table === "jobs" && tables.all.jobs.get(key);
      if (head) this.#reactor.watch(head);
    }
    if (topics.has("allocations")) topics.add("jobs");
    this.#indexes.advance(tables.index, topics);
    this.#collector.notice();
    for (const { Namespace, JobID } of jobs.values()) this.#listeners.notify({ Namespace, JobID });
  }

  #guarded(call: () => void): void {
    try {
      call();
    } catch (error) {
      this.#parts.onError(error);
    }
  }
}

function refuse(reasons: readonly string[]): void {
  if (reasons.length > 0) throw new UserError(reasons.join("\n"));
}

function concernsRunner(edit: Edit): boolean {
  if (edit.table !== "allocations" || !edit.after) return false;
  const { before, after } = edit as { before?: PlacedAllocation; after: PlacedAllocation };
  if (!before || changesDemand(before, after)) return true;
  return before.isCanary !== after.isCanary || before.DesiredTransition !== after.DesiredTransition;
}
