import { groupOf } from "../../model/placed-task.ts";
import type { HookEntry, SharedScope, TaskScope } from "../../ports/hook.ts";

export const groupServices: HookEntry<SharedScope> = {
  name: "services",
  blocks: ["group.service", "group.consul"],
  joinsInPlace: true,
  wanted: ({ allocation }) => Boolean(groupOf(allocation).Services?.length),
  async load(context) {
    const [{ ServicesHook, ownerOfGroup }, consul] = await Promise.all([import("./hook.ts"), context.consulServices()]);
    return (scope) => new ServicesHook(context, consul, ownerOfGroup(scope));
  },
};

export const taskServices: HookEntry<TaskScope> = {
  name: "services",
  blocks: ["task.service", "task.consul"],
  joinsInPlace: true,
  wanted: ({ task }) => Boolean(task.Services?.length),
  async load(context) {
    const [{ ServicesHook, ownerOfTask }, consul] = await Promise.all([import("./hook.ts"), context.consulServices()]);
    return (scope) => new ServicesHook(context, consul, ownerOfTask(scope));
  },
};
