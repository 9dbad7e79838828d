import type { DriverEntry } from "./driver.ts";
import type { AllocationScope, HookEntry, TaskScope } from "./hook.ts";

/** All that a node can run. Hooks start in the order of their lists. */
export interface Features {
  readonly drivers: readonly DriverEntry[];
  readonly allocationHooks: readonly HookEntry<AllocationScope>[];
  /** Only those after the cgroup see which cores the task has. */
  readonly taskHooks: Readonly<Record<"beforeCgroup" | "afterCgroup", readonly HookEntry<TaskScope>[]>>;
}
