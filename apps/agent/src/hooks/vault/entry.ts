import type { HookEntry, TaskScope } from "../../ports/hook.ts";

export const vault: HookEntry<TaskScope> = {
  name: "vault",
  blocks: [],
  wanted: () => false,
  load: async () => () => ({}),
};
