import { Serial } from "@cgwarden/core/util";
import { messageOf } from "../model/errors.ts";
import type { CheckResult } from "../model/service.ts";
import type { Additions, AllocationScope, Hook, HookEntry, SavedState } from "../ports/hook.ts";
import { waitUpTo } from "../util/waiting.ts";
import type { RunnerContext } from "./options.ts";
import { persistently } from "./persistently.ts";
import type { HookStates } from "./state/record.ts";
import type { RecordWriter } from "./state/record-writer.ts";
import { events } from "./state/task-events.ts";

const PREKILL_MS = 5000;

interface HookRecord {
  hooks?: HookStates;
}

/** The hooks of one task or one allocation. Each is made when it is first called, and lasts until `stop`. */
export class HookChain<Scope extends AllocationScope> {
  readonly #context: RunnerContext;
  readonly #entries: readonly HookEntry<Scope>[];
  readonly #scope: Scope;
  readonly #record: HookRecord;
  readonly #writer: RecordWriter;
  readonly #hooks = new Map<string, Hook>();
  readonly #updates = new Serial();
  /** An earlier agent may have called any of them. */
  #isInherited = false;
  #isRunning = false;
  #watches: AbortController | undefined;
  /** What the last `prestart` or `restore` came to. */
  #additions: Additions = {};
  #updatesUnderWay = 0;

  constructor(
    context: RunnerContext,
    entries: readonly HookEntry<Scope>[],
    scope: Scope,
    record: HookRecord,
    writer: RecordWriter,
  ) {
    this.#context = context;
    this.#entries = entries;
    this.#scope = scope;
    this.#record = record;
    this.#writer = writer;
  }

  get isWanted(): boolean {
    return this.#entries.some((entry) => entry.wanted(this.#scope));
  }

  async prestart(
    earlier: Additions,
    signal: AbortSignal,
    entries: readonly HookEntry<Scope>[] = this.#entries,
  ): Promise<Additions> {
    let additions = earlier;
    for (const entry of entries) {
      if (!entry.wanted(this.#scope)) continue;
      const hook = this.#hooks.get(entry.name) ?? (await this.#make(entry));
      signal.throwIfAborted();
      additions = merged(additions, await hook.prestart?.(additions, signal));
    }
    this.#additions = additions;
    return additions;
  }

  inherit(): void {
    this.#isInherited = true;
  }

  /** A hook that fails must not keep the agent from finding what runs. */
  async restore(earlier: Additions): Promise<Additions> {
    let additions = earlier;
    for (const entry of this.#entries.filter((entry) => entry.wanted(this.#scope))) {
      try {
        additions = merged(additions, await (await this.#make(entry)).restore?.(additions));
      } catch (error) {
        this.#context.warn(`cannot restore ${entry.name} in ${this.#scope.allocation.ID}: ${messageOf(error)}`);
      }
    }
    this.#additions = additions;
    return additions;
  }

  /** Until `endWatches`. Repeating it changes nothing. */
  running(): void {
    if (this.#isRunning || this.#context.detached.aborted) return;
    this.#isRunning = true;
    void this.#each("running", (hook) => {
      hook.running?.(this.#watchSignal);
    });
    if (this.#newlyWanted.length > 0) this.update();
  }

  get isRunning(): boolean {
    return this.#isRunning;
  }

  get isUpdating(): boolean {
    return this.#updatesUnderWay > 0;
  }

  exited(): void {
    this.endWatches();
    void this.#each("exited", (hook) => hook.exited?.());
  }

  healthProblem(): string | undefined {
    return [...this.#hooks.values()].map((hook) => hook.healthProblem?.()).find(Boolean);
  }

  checks(): CheckResult[] {
    return [...this.#hooks.values()].flatMap((hook) => hook.checks?.() ?? []);
  }

  endWatches(): void {
    this.#isRunning = false;
    this.#watches?.abort();
    this.#watches = undefined;
  }

  detach(): void {
    this.endWatches();
    for (const hook of this.#hooks.values()) hook.detach?.();
  }

  /** One round at a time, so that the last one sees the last change. */
  update(): void {
    if (!this.#isRunning || !(this.has("update") || this.#newlyWanted.length > 0)) return;
    this.#updatesUnderWay++;
    void this.#updates.run(async () => {
      await this.#each("update", (hook) => this.#isRunning && hook.update?.());
      for (const entry of this.#newlyWanted) if (this.#isRunning) await this.#join(entry);
      this.#updatesUnderWay--;
      this.#scope.healthChanged();
    });
  }

  has(step: keyof Hook): boolean {
    return [...this.#hooks.values()].some((hook) => hook[step]);
  }

  /** Resolves when they are done, after a few seconds, or once `hurry` does. */
  async prekill(hurry: Promise<unknown>): Promise<void> {
    const deadline = new AbortController();
    const done = this.#each("prekill", (hook) => hook.prekill?.(deadline.signal));
    await waitUpTo(this.#context.clock, PREKILL_MS, Promise.race([done, hurry]));
    deadline.abort();
  }

  async stop(): Promise<void> {
    this.endWatches();
    // An update that is under way ends first.
    await this.#updates.run(() => {});
    for (const entry of this.#entries.toReversed()) {
      const { name } = entry;
      const mayHaveRun = this.#hooks.has(name) || (this.#isInherited && entry.wanted(this.#scope));
      if (!mayHaveRun && this.#record.hooks?.[name] === undefined) continue;
      await persistently(this.#context, this.#scope, async () => {
        await (this.#hooks.get(name) ?? (await this.#make(entry))).stop?.();
      });
      this.#hooks.delete(name);
      if (this.#record.hooks) this.#record.hooks = { ...this.#record.hooks, [name]: undefined };
    }
    this.#isInherited = false;
  }

  get #newlyWanted(): HookEntry<Scope>[] {
    return this.#entries.filter(
      (entry) => entry.joinsInPlace && !this.#hooks.has(entry.name) && entry.wanted(this.#scope),
    );
  }

  get #watchSignal(): AbortSignal {
    this.#watches ??= new AbortController();
    return this.#watches.signal;
  }

  async #join(entry: HookEntry<Scope>): Promise<void> {
    try {
      const hook = await this.#make(entry);
      await hook.restore?.(this.#additions);
      if (this.#isRunning) hook.running?.(this.#watchSignal);
    } catch (error) {
      this.#scope.emit(events.hookFailure(entry.name, "update", messageOf(error)));
    }
  }

  async #make(entry: HookEntry<Scope>): Promise<Hook> {
    const make = await this.#context.features.hook(entry);
    // An update and a start may both have come for it.
    const made = entry.joinsInPlace && this.#hooks.get(entry.name);
    if (made) return made;
    const saved: SavedState = {
      get: () => this.#record.hooks?.[entry.name],
      set: (value) => {
        this.#record.hooks = { ...this.#record.hooks, [entry.name]: value };
        return this.#writer.save();
      },
    };
    const hook = make(this.#scope, saved);
    this.#hooks.set(entry.name, hook);
    return hook;
  }

  /** Calls all that have `step` at once. A failure is an event, and stops nothing. */
  async #each(step: keyof Hook, call: (hook: Hook) => unknown): Promise<void> {
    const calls = [...this.#hooks]
      .filter(([, hook]) => hook[step])
      .map(async ([name, hook]) => {
        try {
          await call(hook);
        } catch (error) {
          this.#scope.emit(events.hookFailure(name, step, messageOf(error)));
        }
      });
    await Promise.all(calls);
  }
}

function merged(earlier: Additions, more: Additions | undefined): Additions {
  const { env, mounts, network, vault, secrets } = more ?? {};
  return {
    ...earlier,
    ...(env?.size && { env: new Map([...(earlier.env ?? []), ...env]) }),
    ...(mounts?.length && { mounts: [...(earlier.mounts ?? []), ...mounts] }),
    ...(network && { network }),
    ...(vault && { vault }),
    ...(secrets?.size && { secrets: new Map([...(earlier.secrets ?? []), ...secrets]) }),
  };
}
