import type { HookEntry, TaskScope } from "../../ports/hook.ts";

export const volumes: HookEntry<TaskScope> = {
  name: "volumes",
  blocks: [],
  wanted: () => false,
  load: async () => () => ({}),
};
