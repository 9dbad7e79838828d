import type { HookEntry, TaskScope } from "../../ports/hook.ts";
import type { SecretBlock } from "./providers.ts";

function blocksOf({ task }: TaskScope): readonly SecretBlock[] {
  return (task as { Secrets?: readonly SecretBlock[] | null }).Secrets ?? [];
}

export const secret: HookEntry<TaskScope> = {
  name: "secret",
  blocks: ["task.secret"],
  wanted: (scope) => blocksOf(scope).length > 0,
  async load(context) {
    const { createSecretHook } = await import("./hook.ts");
    return (scope) => createSecretHook(context, scope, blocksOf(scope));
  },
};
