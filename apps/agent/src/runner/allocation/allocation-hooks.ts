import { Serial } from "@cgwarden/core/util";
import type { Additions, SharedScope } from "../../ports/hook.ts";
import { HookChain } from "../hook-chain.ts";
import type { RunnerContext } from "../options.ts";
import type { AllocationRecord } from "../state/record.ts";
import type { RecordWriter } from "../state/record-writer.ts";

/** Sets up once what an allocation's tasks share, and takes it down after the last of them. */
export class AllocationHooks {
  readonly chain: HookChain<SharedScope>;
  readonly #record: AllocationRecord;
  readonly #writer: RecordWriter;
  readonly #turns = new Serial();
  /** Never what `restore` gave: since then the host may have rebooted, or a `stop` have gone unrecorded. */
  #additions: Additions | undefined;

  constructor(context: RunnerContext, scope: SharedScope, record: AllocationRecord, writer: RecordWriter) {
    this.chain = new HookChain(context, context.features.table.allocationHooks, scope, record, writer);
    this.#record = record;
    this.#writer = writer;
  }

  /** Each task asks before each run. The first runs the hooks under its own `signal`; if that fails, the next does. */
  async ready(signal: AbortSignal): Promise<Additions> {
    if (!this.chain.isWanted) {
      // An update may yet bring one.
      this.chain.running();
      return {};
    }
    return this.#turns.run(async () => {
      this.#record.hasHooksToStop = true;
      this.#additions ??= await this.chain.prestart({}, signal);
      this.chain.running();
      return this.#additions;
    });
  }

  /** `recoverTasks` says whether a task has been launched, which shows that `prestart` had finished. */
  async restore(recoverTasks: (shared: Additions) => Promise<boolean>): Promise<void> {
    this.chain.inherit();
    const isLive = this.#hasLiveTask && this.chain.isWanted;
    // The earlier agent may have called them, and died before it stored that.
    if (isLive) this.#record.hasHooksToStop = true;
    const hasLaunched = await recoverTasks(isLive ? await this.chain.restore({}) : {});
    if (this.#hasLiveTask && hasLaunched) this.chain.running();
  }

  update(): void {
    if (!this.#hasLiveTask) return;
    if (this.chain.isRunning && this.chain.isWanted) this.#record.hasHooksToStop = true;
    this.chain.update();
  }

  get #hasLiveTask(): boolean {
    return this.#record.tasks.some(({ state }) => state.State !== "dead");
  }

  stop(): Promise<void> {
    return this.#turns.run(async () => {
      await this.chain.stop();
      this.#additions = this.#record.hasHooksToStop = undefined;
      this.#writer.touch(0);
    });
  }
}
