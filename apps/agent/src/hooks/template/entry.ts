import type { HookEntry, TaskScope } from "../../ports/hook.ts";

export const template: HookEntry<TaskScope> = {
  name: "template",
  blocks: ["task.template"],
  wanted: ({ task }) => Boolean(task.Templates?.length),
  loadTemplateCheck: async () => (await import("./check.ts")).checkTemplate,
  load: async (context) => (await import("./hook.ts")).templateHooks(context),
};
