import type { EventDraft } from "../model/allocation.ts";
import type { LimitSettings } from "../model/limit-settings.ts";
import type { PlacedTask } from "../model/placed-task.ts";
import type { AllocationScope } from "../ports/hook.ts";
import type { TaskProcess } from "../ports/task-host.ts";
import type { TaskRecord } from "./state/record.ts";

export type AllocationHealth = Pick<AllocationScope, "isStopping" | "isHealthAwaited" | "healthChanged">;

/** What the parts of a task's runner know of it. Each member is always the latest. */
export interface LiveTask {
  readonly placed: PlacedTask;
  readonly record: TaskRecord;
  readonly runId: string;
  /** The main process, while it lives. */
  readonly process: TaskProcess | undefined;
  limitSettings(): LimitSettings;
  emit(event: EventDraft): void;
  restart(reason: EventDraft, options?: { readonly isFailure: boolean }): void;
  stop(): Promise<void>;
  readonly shared: AllocationHealth;
}
