import type { Release } from "@cgwarden/core";
import type { AllocationState } from "../../model/allocation.ts";
import { messageOf } from "../../model/errors.ts";
import type { RunnerContext } from "../options.ts";
import { type AllocationRecord, stateOf } from "./record.ts";

const GATHER_MS = 15;
/** Long enough for what leads up to a start to share the write that follows it, and so stay out of its way. */
export const BEFORE_START_MS = 500;
const RETRY_MS = 2000;

type WriterOptions = Pick<RunnerContext, "store" | "clock" | "warn">;

/** Keeps one allocation's record stored: one write at a time, and again until it succeeds. */
export class RecordWriter {
  readonly #options: WriterOptions;
  readonly #id: string;
  readonly #record: AllocationRecord;
  readonly #onSaved: (state: AllocationState) => void;
  #afterSave: (() => void)[] = [];
  #dirty = false;
  #closed = false;
  #lastFailure: unknown;
  #cancelTimer: Release | undefined;
  #dueAtMs = Number.POSITIVE_INFINITY;
  #writing: Promise<void> = Promise.resolve();

  constructor(options: WriterOptions, id: string, record: AllocationRecord, onSaved: (state: AllocationState) => void) {
    this.#options = options;
    this.#id = id;
    this.#record = record;
    this.#onSaved = onSaved;
  }

  /** The record has changed, and is to be written within `delayMs`. */
  touch(delayMs: number = GATHER_MS): void {
    if (this.#closed) return;
    this.#dirty = true;
    const { clock } = this.#options;
    if (clock.now() + delayMs >= this.#dueAtMs) return;
    this.#dueAtMs = clock.now() + delayMs;
    this.#cancelTimer?.();
    this.#cancelTimer = clock.after(delayMs, () => void this.flush());
  }

  /** Tries to write now. It resolves even if that fails, as a full disk must not hold up restarts and stops. */
  flush(onceDurable?: () => void): Promise<void> {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    this.#dueAtMs = Number.POSITIVE_INFINITY;
    if (onceDurable && !this.#closed) {
      this.#afterSave.push(onceDurable);
      this.#dirty = true;
    }
    this.#writing = this.#writing.then(() => this.#write());
    return this.#writing;
  }

  /** Writes now, for what must not go on unless it is stored. A failed write rejects, and is still retried. */
  async save(): Promise<void> {
    let isDurable = false;
    await this.flush(() => {
      isDurable = true;
    });
    if (!isDurable) throw this.#closed ? new Error("the agent is exiting") : this.#lastFailure;
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.flush();
  }

  async #write(): Promise<void> {
    if (!this.#dirty) return;
    this.#dirty = false;
    const snapshot = { ...this.#record, tasks: this.#record.tasks.map((task) => ({ ...task })) };
    const waiting = this.#afterSave.splice(0);
    try {
      await this.#options.store.save(this.#id, snapshot);
    } catch (error) {
      this.#options.warn(`cannot store the state of allocation ${this.#id}; trying again: ${messageOf(error)}`);
      this.#lastFailure = error;
      this.#afterSave.unshift(...waiting);
      this.touch(RETRY_MS);
      return;
    }
    for (const callback of waiting) callback();
    this.#onSaved(stateOf(snapshot));
  }
}
