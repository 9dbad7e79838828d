import type { Release } from "@cgwarden/core";
import { Serial } from "@cgwarden/core/util";
import { keepsData } from "../../model/placed-task.ts";
import type { NodeRunner } from "../../ports/node-runner.ts";
import { createQueue } from "../../util/waiting.ts";
import { expiredJobs, GRACE_MS, REMOVALS_PER_WRITE, removeSomeJobs, trimJob } from "./apply/garbage.ts";
import { amend, type World } from "./apply/world.ts";
import type { Transactions } from "./state/transactions.ts";

const REMOVALS_AT_ONCE = 16;

export interface CollectionSettings {
  /** How many ended allocations keep their folders and logs. */
  readonly maxAllocations: number;
  readonly intervalMs: number;
}

interface Parts {
  readonly world: World;
  readonly transactions: Transactions;
  readonly runner: NodeRunner;
  readonly settings: CollectionSettings | undefined;
  readonly onError: (error: unknown) => void;
}

/** Keeps disk and memory bounded. Folders go as soon as there are too many; records go in a periodic sweep. */
export class Collector {
  readonly #parts: Parts;
  readonly #turns = new Serial();
  #trimQueued = false;
  #timer: Release | undefined;
  #changedAtMs = 0;
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Call after each change. */
  notice(): void {
    const { world, settings, onError } = this.#parts;
    if (!settings) return;
    this.#changedAtMs = world.clock.now();
    this.#arm(settings);
    if (this.#trimQueued || world.tables.uncollected.size <= settings.maxAllocations) return;
    this.#trimQueued = true;
    this.#turns
      .run(() => {
        this.#trimQueued = false;
        return this.#removeFolders(this.#excess(settings.maxAllocations));
      })
      .catch(onError);
  }

  sweep(everything: boolean): Promise<void> {
    const { world, transactions, settings } = this.#parts;
    const { tables, clock } = world;
    const kept = settings?.maxAllocations ?? Infinity;
    return this.#turns.run(async () => {
      const expired = expiredJobs(tables, clock.now(), everything);
      const owned = expired.flatMap((head) => [...tables.of(head).allocations.keys()]);
      const excess = this.#excess(everything ? 0 : kept);
      await this.#removeFolders(new Set([...excess, ...owned.filter((id) => tables.uncollected.has(id))]));
      let isMoreLeft = expired.length > 0;
      while (isMoreLeft) {
        isMoreLeft = await transactions.run(() => removeSomeJobs(tables, clock.now(), everything));
        // Thousands of records take seconds, in which folders would pile up.
        await this.#removeFolders(this.#excess(kept));
      }
      await transactions.run(() => {
        for (const head of [...tables.all.jobs.values()]) trimJob(tables, head, clock.now(), everything);
      });
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#timer?.();
    await this.#turns.run(async () => {});
  }

  #excess(kept: number): string[] {
    const { uncollected } = this.#parts.world.tables;
    return [...uncollected].slice(0, Math.max(0, uncollected.size - kept)).filter((id) => !this.#holdsWantedData(id));
  }

  /** Its sticky data is for a successor that is on its way, or is yet to be placed. */
  #holdsWantedData(id: string): boolean {
    const { world, runner } = this.#parts;
    const allocation = world.tables.all.allocations.get(id);
    if (!allocation || !keepsData(allocation)) return false;
    if (allocation.NextAllocation) return runner.isAwaited(id);
    const { progress, queued } = world.tables.head(allocation) ?? {};
    return progress?.rescheduleAtMs !== undefined || Object.values(queued ?? {}).some((count) => count > 0);
  }

  async #removeFolders(ids: Iterable<string>): Promise<void> {
    const waiting = [...ids];
    while (waiting.length > 0) await this.#removeBatch(waiting.splice(0, REMOVALS_PER_WRITE));
  }

  /** The folder goes before the record says so: after a crash between the two, it is simply collected again. */
  async #removeBatch(ids: readonly string[]): Promise<void> {
    const { world, transactions, runner, onError } = this.#parts;
    const removed: string[] = [];
    // A removal is dozens of steps that each wait for a turn of a busy event loop, and then for a flush.
    const inTurn = createQueue(REMOVALS_AT_ONCE);
    const remove = async (id: string): Promise<unknown> =>
      this.#closed || runner.collect(id).then(() => removed.push(id), onError);
    await Promise.all(ids.map((id) => inTurn(() => remove(id))));
    await transactions.run(() => {
      for (const allocation of removed.map((id) => world.tables.all.allocations.get(id))) {
        if (allocation) amend(world, "allocations", allocation, { collected: true });
      }
    });
  }

  /** The timer rests once nothing can expire any more. */
  #arm(settings: CollectionSettings): void {
    const { world, onError } = this.#parts;
    if (this.#closed) return;
    this.#timer ??= world.clock.after(settings.intervalMs, async () => {
      const settled = world.clock.now() - this.#changedAtMs >= GRACE_MS;
      const swept = await this.sweep(false).then(() => true, onError);
      this.#timer = undefined;
      const finished = [...world.tables.all.jobs.values()].some(({ finishedAtMs }) => finishedAtMs !== undefined);
      const changed = world.clock.now() - this.#changedAtMs < GRACE_MS;
      if (!swept || !settled || changed || finished) this.#arm(settings);
    });
  }
}
