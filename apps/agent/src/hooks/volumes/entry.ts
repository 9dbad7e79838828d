import type { HookEntry, TaskScope } from "../../ports/hook.ts";

export const volumes: HookEntry<TaskScope> = {
  name: "volumes",
  blocks: ["group.volume", "task.volume_mount"],
  wanted: ({ task }) => Boolean(task.VolumeMounts?.length),
  async load({ config }) {
    const { createVolumesHook } = await import("./hook.ts");
    return (scope) => createVolumesHook(config.client.volumes, scope);
  },
};
