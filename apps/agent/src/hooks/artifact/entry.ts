import type { HookEntry, TaskScope } from "../../ports/hook.ts";

export const artifact: HookEntry<TaskScope> = {
  name: "artifact",
  blocks: [],
  wanted: () => false,
  load: async () => () => ({}),
};
