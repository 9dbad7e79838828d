import type { HookEntry, TaskScope } from "../../ports/hook.ts";

export const template: HookEntry<TaskScope> = {
  name: "template",
  blocks: ["task.template"],
  wanted: ({ task }) => Boolean(task.Templates?.length),
  async load({ folders }) {
    const { createTemplateHook } = await import("./hook.ts");
    return (scope) => createTemplateHook(folders, scope);
  },
};
