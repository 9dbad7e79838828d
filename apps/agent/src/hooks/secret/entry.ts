import type { HookEntry, TaskScope } from "../../ports/hook.ts";

export const secret: HookEntry<TaskScope> = {
  name: "secret",
  blocks: [],
  wanted: () => false,
  load: async () => () => ({}),
};
