import type { HookEntry, TaskScope } from "../../ports/hook.ts";

export const dispatchPayload: HookEntry<TaskScope> = {
  name: "dispatch-payload",
  blocks: ["task.dispatch_payload"],
  wanted: ({ task }) => Boolean(task.DispatchPayload),
  async load({ folders }) {
    const { createPayloadHook } = await import("./hook.ts");
    return (scope) => createPayloadHook(folders, scope);
  },
};
