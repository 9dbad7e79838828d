import { suggest } from "@cgwarden/hcl/internal";
import type { Job } from "@cgwarden/jobspec";
import { registryOf } from "./registry.ts";
import type { ApiContext } from "./route.ts";

/** Nomad would refuse a job in a namespace that has not been applied. Here it runs, but a slip must not go unseen. */
export function namespaceWarning(agent: ApiContext, { Namespace }: Job): string {
  const applied = ["default", ...registryOf(agent).applied.namespaces.map(({ Name }) => Name)];
  if (!agent.scheduler || applied.includes(Namespace)) return "";
  const inUse = (): string[] => agent.state.jobs().flatMap((job) => (job.Namespace === Namespace ? [] : job.Namespace));
  const nearMatch = suggest(Namespace, applied) || suggest(Namespace, new Set(inUse()));
  return `The namespace "${Namespace}" has not been applied.${nearMatch} The job is accepted in it all the same; "namespace apply ${Namespace}" ends this warning.`;
}
