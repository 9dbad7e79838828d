import { keepsData } from "../../model/placed-task.ts";
import type { HookEntry, SharedScope } from "../../ports/hook.ts";

export const stickyDisk: HookEntry<SharedScope> = {
  name: "sticky-disk",
  blocks: [],
  wanted: ({ allocation }) => Boolean(allocation.PreviousAllocation) && keepsData(allocation),
  async load(context) {
    const { createStickyDiskHook } = await import("./hook.ts");
    return (scope, saved) => createStickyDiskHook(context, scope, saved);
  },
};
