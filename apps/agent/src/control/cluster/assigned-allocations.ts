import type { Job } from "@cgwarden/jobspec";
import type { Allocation } from "../../model/allocation.ts";
import { messageOf } from "../../model/errors.ts";
import { keepsData } from "../../model/placed-task.ts";
import type { NodeContext } from "../../ports/context.ts";
import { Latch } from "../../util/latch.ts";
import { hasEnded, isLarge, type ServerAllocation, toAllocation } from "./server-allocation.ts";

interface Placed {
  readonly allocation: Allocation;
  readonly modifyIndex: number;
  /** Set before anything is removed, so that a crash half-way cannot make it look new. */
  readonly collecting?: true;
}

type Context = Pick<NodeContext, "config" | "runner" | "store" | "log" | "clock">;

/** The allocations that the servers have put here: stored, handed to the runner, and collected in the end. */
export class AssignedAllocations {
  readonly #context: Context;
  readonly #placed = new Map<string, Placed>();
  /** Listed by the servers, but over and not kept here. */
  readonly #passed = new Map<string, number>();
  /** Ended, and the servers know it. Oldest first. */
  readonly #settled = new Set<string>();
  readonly #collecting = new Map<string, Promise<void>>();
  readonly #reconciled = new Latch();
  #closed = false;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Live tasks are adopted at once. Dead ones wait for the servers, who may have replaced them. */
  async restore(): Promise<void> {
    const { store, runner } = this.#context;
    const stored = (store.values("cluster") as Partial<Placed>[]).filter(
      (record): record is Placed => !!record.allocation,
    );
    for (const placed of stored) this.#hold(placed);
    await runner.restore(this.all(), { mayRelaunch: this.#reconciled.promise });
    for (const { allocation, collecting } of stored) if (collecting) this.#collectLater(allocation.ID);
  }

  all(): Allocation[] {
    return [...this.#placed.values()].map(({ allocation }) => allocation);
  }

  /** `undefined` once it is being collected. */
  get(id: string): Allocation | undefined {
    const placed = this.#placed.get(id);
    return placed?.collecting ? undefined : placed?.allocation;
  }

  isBehind(id: string, modifyIndex: number): boolean {
    return modifyIndex > (this.#placed.get(id)?.modifyIndex ?? this.#passed.get(id) ?? -1);
  }

  /** Follows the servers' list. Returns the allocations whose status they have wrong. */
  async reconcile(listed: ReadonlySet<string>, changed: readonly ServerAllocation[]): Promise<string[]> {
    const { runner, clock } = this.#context;
    for (const id of this.#passed.keys()) if (!listed.has(id)) this.#passed.delete(id);
    for (const id of this.#placed.keys()) if (!listed.has(id)) this.#collectLater(id);
    const updates: Placed[] = [];
    for (const sent of changed) {
      const known = this.#placed.get(sent.ID);
      if (known?.collecting) continue;
      if (!known && (hasEnded(sent) || this.#passed.has(sent.ID))) this.#passed.set(sent.ID, sent.AllocModifyIndex);
      else updates.push({ allocation: toAllocation(sent, clock), modifyIndex: sent.AllocModifyIndex });
    }
    // Stops come first, since a new allocation may have been given their cores, and work even on a full disk.
    for (const { allocation } of updates) {
      if (allocation.DesiredStatus !== "run" && this.#placed.has(allocation.ID)) runner.apply(allocation);
    }
    await this.#save(updates);
    for (const update of updates) {
      const { ID } = update.allocation;
      // Its collection may have begun during the write.
      if (!this.#placed.get(ID)?.collecting && !this.#passed.has(ID)) runner.apply(this.#hold(update));
    }
    this.#reconciled.open();
    return changed.filter((sent) => sent.ClientStatus !== runner.get(sent.ID)?.state.ClientStatus).map(({ ID }) => ID);
  }

  /** Stops an allocation on this node's own account. */
  stop(id: string): void {
    const allocation = this.get(id);
    if (allocation) this.#context.runner.apply({ ...allocation, DesiredStatus: "stop" });
  }

  /** The servers have heard that these have ended. Their folders stay until `gc_max_allocs` needs the room. */
  settle(ids: readonly string[]): void {
    for (const id of ids) if (this.get(id)) this.#settled.add(id);
    const excess = this.#placed.size - this.#collecting.size - this.#context.config.client.gcMaxAllocs;
    // Another node may yet come for migrating data, so that goes last.
    const rank = (id: string): number => Number(keepsData(this.#placed.get(id)?.allocation as Allocation));
    const spare = excess > 0 ? this.settled().filter((id) => !this.#context.runner.isAwaited(id)) : [];
    for (const id of spare.sort((one, other) => rank(one) - rank(other)).slice(0, excess)) this.#collectLater(id);
  }

  settled(): string[] {
    return [...this.#settled];
  }

  collect(id: string): Promise<void> {
    const pending = this.#collecting.get(id) ?? this.#remove(id).finally(() => this.#collecting.delete(id));
    this.#collecting.set(id, pending);
    return pending;
  }

  close(): void {
    this.#closed = true;
  }

  async #remove(id: string): Promise<void> {
    const placed = this.#placed.get(id);
    if (!placed) return;
    const leaving: Placed = {
      ...placed,
      allocation: { ...placed.allocation, DesiredStatus: "stop" },
      collecting: true,
    };
    this.#placed.set(id, leaving);
    this.#settled.delete(id);
    this.#context.runner.apply(leaving.allocation);
    await this.#save([leaving]);
    await this.#context.runner.collect(id);
    await this.#context.store.write([{ table: "cluster", key: keyOf(id), value: undefined }]);
    this.#placed.delete(id);
    this.#passed.set(id, placed.modifyIndex);
  }

  /** A failure is retried with the next list that lacks it, or at the next start. */
  #collectLater(id: string): void {
    this.collect(id).catch((error: unknown) => {
      if (!this.#closed) this.#context.log.warn("Cannot collect an allocation", { id, error: messageOf(error) });
    });
  }

  /** Allocations of one version of a job share one copy of it. */
  #hold(placed: Placed): Allocation {
    const allocation = { ...placed.allocation, Job: this.#shared(placed.allocation.Job) };
    this.#placed.set(allocation.ID, { ...placed, allocation });
    return allocation;
  }

  #shared(job: Job): Job {
    for (const { allocation } of this.#placed.values()) {
      const { ID, Namespace, ModifyIndex } = allocation.Job;
      if (ModifyIndex === job.ModifyIndex && ID === job.ID && Namespace === job.Namespace) return allocation.Job;
    }
    return job;
  }

  async #save(records: readonly Placed[]): Promise<void> {
    const changes = records.map((value) => ({ table: "cluster" as const, key: keyOf(value.allocation.ID), value }));
    // Each holds its whole job, so the large ones go a few at a time.
    const atOnce = changes.some(({ value }) => isLarge(value.allocation.Job)) ? 2 : changes.length;
    while (changes.length > 0) await this.#context.store.write(changes.splice(0, atOnce));
  }
}

function keyOf(id: string): string {
  return `allocation/${id}`;
}
