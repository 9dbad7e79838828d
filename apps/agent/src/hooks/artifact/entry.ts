import type { HookEntry, TaskScope } from "../../ports/hook.ts";

export const artifact: HookEntry<TaskScope> = {
  name: "artifact",
  blocks: ["task.artifact"],
  wanted: ({ task }) => Boolean(task.Artifacts?.length),
  load: async (context) => (await import("./hook.ts")).loadArtifactHook(context),
};
