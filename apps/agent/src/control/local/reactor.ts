import type { Release } from "@cgwarden/core";
import type { AllocationState } from "../../model/allocation.ts";
import type { JobRef } from "../../model/scheduler-records.ts";
import { jobKey } from "../../model/scheduler-records.ts";
import { evaluateJob, evaluateWaiting } from "./apply/evaluate.ts";
import { recordState } from "./apply/requests.ts";
import { advanceDrain } from "./apply/standing.ts";
import type { World } from "./apply/world.ts";
import { launchWakeMs } from "./batch/parent.ts";
import { type CoreSource, readForeignCores } from "./foreign-cores.ts";
import type { JobHead } from "./state/tables.ts";
import type { Transactions } from "./state/transactions.ts";

const RETRY_MS = 1000;
/** The tree does not announce that a stranger has let go of a core. */
const FOREIGN_POLL_MS = 2000;
/** A plan looks at all of its job. Resting in proportion gathers more reports for the next, so each costs the same. */
const REST_MS = { perAllocation: 0.02, perGroup: 0.1, least: 10 };

interface Parts {
  readonly world: World;
  readonly transactions: Transactions;
  readonly cgroups: CoreSource | undefined;
  readonly onError: (error: unknown) => void;
}

/** The work that no request asks for: the runner's reports and timers. It is batched, and retried until stored. */
export class Reactor {
  readonly #parts: Parts;
  readonly #timers = new Map<string, Release>();
  #reports = new Map<string, AllocationState>();
  #due = new Map<string, JobRef>();
  #pending = false;
  #running: Promise<void> | undefined;
  #pause: Release | undefined;
  #drainTimer: Release | undefined;
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  report(id: string, state: AllocationState): void {
    this.#reports.set(id, state);
    this.#kick();
  }

  revisit(job: JobRef): void {
    this.#due.set(jobKey(job), job);
    this.#kick();
  }

  /** Call with each head that has been stored. */
  watch(head: JobHead): void {
    const { clock, foreign } = this.#parts.world;
    const nowMs = clock.now();
    const polls = head.awaited.length > 0 && (foreign.reserved > 0 || foreign.sharing);
    const atMs = Math.min(
      head.wakeAtMs ?? Infinity,
      launchWakeMs(head, nowMs),
      polls ? nowMs + FOREIGN_POLL_MS : Infinity,
    );
    this.#timers.get(head.key)?.();
    this.#timers.delete(head.key);
    if (atMs === Infinity || this.#closed) return;
    const wake = (): void => {
      this.#timers.delete(head.key);
      this.revisit(head);
    };
    this.#timers.set(head.key, clock.after(Math.max(1, atMs - nowMs), wake));
  }

  /** Call when the node's standing has been stored. */
  watchDrain(): void {
    const { clock, tables } = this.#parts.world;
    const leftMs = (tables.standing.drain?.forceAtMs ?? 0) - clock.now();
    this.#drainTimer?.();
    if (this.#closed) return;
    // Set again, in case it fired early.
    if (leftMs > 0) this.#drainTimer = clock.after(leftMs, () => this.watchDrain());
    else if (tables.standing.drain) this.#kick();
  }

  async refreshForeignCores(): Promise<void> {
    const { world, cgroups, onError } = this.#parts;
    if (!cgroups) return;
    await readForeignCores(cgroups, world.tables).then((foreign) => {
      world.foreign = foreign;
    }, onError);
  }

  async idle(): Promise<void> {
    await this.#running;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#pause?.();
    this.#drainTimer?.();
    for (const cancel of this.#timers.values()) cancel();
    await this.#running;
  }

  #kick(): void {
    this.#pending = true;
    if (!this.#closed && !this.#pause) this.#running ??= this.#run();
  }

  async #run(): Promise<void> {
    do await this.#pass();
    while (this.#pending && !this.#pause);
    this.#running = undefined;
  }

  async #pass(): Promise<void> {
    const { world, transactions, onError } = this.#parts;
    const { tables } = world;
    const wantsCores = tables.waiting.demands().some(({ cores }) => cores > 0);
    await (this.#due.size > 0 || wantsCores ? this.refreshForeignCores() : undefined);
    const [reports, due] = [this.#reports, this.#due];
    [this.#reports, this.#due, this.#pending] = [new Map(), new Map(), false];
    try {
      const restMs = await transactions.run(() => restAfter(world, react(world, reports, due)));
      if (restMs >= REST_MS.least) this.#pauseFor(restMs);
      // A timer that fired early, or changed nothing, is set again.
      for (const head of [...due.values()].map((job) => tables.head(job)))
        if (head && !world.draining) this.watch(head);
    } catch (error) {
      onError(error);
      this.#reports = new Map([...reports, ...this.#reports]);
      this.#due = new Map([...due, ...this.#due]);
      if (!this.#closed) this.#pending = true;
      this.#pauseFor(RETRY_MS);
    }
  }

  #pauseFor(delayMs: number): void {
    if (this.#closed) return;
    this.#pause = this.#parts.world.clock.after(delayMs, () => {
      this.#pause = undefined;
      if (this.#pending) this.#kick();
    });
  }
}

function restAfter({ tables }: World, planned: readonly JobRef[]): number {
  return planned.reduce((longestMs, job) => {
    const head = tables.head(job);
    const groups = head ? tables.version(head).job.TaskGroups.length : 0;
    return Math.max(longestMs, tables.of(job).allocations.size * REST_MS.perAllocation + groups * REST_MS.perGroup);
  }, 0);
}

/** Returns the jobs that it planned for. */
function react(
  world: World,
  reports: ReadonlyMap<string, AllocationState>,
  due: ReadonlyMap<string, JobRef>,
): JobRef[] {
  const jobs = new Map(due);
  for (const [id, state] of reports) {
    const allocation = recordState(world, id, state);
    if (allocation) jobs.set(jobKey(allocation), allocation);
  }
  if (!world.draining) advanceDrain(world);
  if (jobs.size === 0) return [];
  const waited = evaluateWaiting(world);
  for (const job of waited) jobs.delete(jobKey(job));
  for (const job of jobs.values()) evaluateJob(world, job);
  // A rollout's next step may have lowered a limit.
  return [...waited, ...jobs.values(), ...evaluateWaiting(world)];
}
