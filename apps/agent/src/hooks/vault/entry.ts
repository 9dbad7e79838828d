import type { HookEntry, TaskScope } from "../../ports/hook.ts";

export const vault: HookEntry<TaskScope> = {
  name: "vault",
  blocks: ["task.vault"],
  wanted: ({ task }) => Boolean(task.Vault),
  async load(context) {
    const { createVaultHook } = await import("./hook.ts");
    return (scope) => createVaultHook(context, scope);
  },
};
