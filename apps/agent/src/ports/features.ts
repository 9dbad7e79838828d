import type { DriverEntry } from "./driver.ts";
import type { HookEntry, SharedScope, TaskScope } from "./hook.ts";

/** All that a node can run. Hooks start in the order of their lists. */
export interface Features {
  readonly drivers: readonly DriverEntry[];
  readonly allocationHooks: readonly HookEntry<SharedScope>[];
  /** Those before the cgroup must be quick, as other starts may wait for them. Those after it see the task's cores. */
  readonly taskHooks: Readonly<Record<"beforeCgroup" | "afterCgroup", readonly HookEntry<TaskScope>[]>>;
}
