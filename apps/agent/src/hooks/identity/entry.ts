import type { HookEntry, TaskScope } from "../../ports/hook.ts";

export const identity: HookEntry<TaskScope> = {
  name: "identity",
  blocks: [],
  wanted: () => false,
  load: async () => () => ({}),
};
