import { deviceIds } from "../../model/gpus.ts";
import type { Additions, Hook, HookEntry, TaskScope } from "../../ports/hook.ts";

/** Tells a task, and NVIDIA's container runtime, which GPUs the scheduler gave it. */
export const gpus: HookEntry<TaskScope> = {
  name: "gpus",
  blocks: ["resources.device"],
  wanted: ({ task }) => Boolean(task.Resources.Devices?.length),
  load: async () => createHook,
};

function createHook({ allocation, task }: TaskScope): Hook {
  const ids = deviceIds(allocation.AllocatedResources.Tasks[task.Name]?.Devices);
  const give = async (): Promise<Additions> => ({ env: new Map([["NVIDIA_VISIBLE_DEVICES", ids.join(",")]]) });
  return { prestart: give, restore: give };
}
