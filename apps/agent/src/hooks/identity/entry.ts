import type { Task } from "@cgwarden/jobspec";
import { identitiesOf, isNoticed } from "../../model/workload-identity.ts";
import type { HookEntry, TaskScope } from "../../ports/hook.ts";

/** Workload identities, and the Task API that takes them. */
export const identity: HookEntry<TaskScope> = {
  name: "identity",
  blocks: ["task.identity"],
  wanted: ({ task }) => identitiesOf(task).some(isNoticed) || namesSocket(task),
  load: async (context) => (await import("./hook.ts")).identityHooks(context),
};

/** Such a task may have a token from elsewhere. */
function namesSocket({ Config, Env, Templates }: Task): boolean {
  const texts = [JSON.stringify([Config, Env]), ...(Templates ?? []).map(({ EmbeddedTmpl }) => EmbeddedTmpl)];
  return texts.some((text) => text?.includes("api.sock"));
}
