import type { Job } from "@cgwarden/jobspec";
import type { NodeIdentity } from "../../model/node.ts";

/** What a job may ask of Nomad's servers, but not of this scheduler. */
export function serviceRefusals(job: Job, node: NodeIdentity): string[] {
  const refusals: string[] = [];
  if (![node.Region, "global", ""].includes(job.Region)) {
    refusals.push(`The job is for the region "${job.Region}", and this agent serves "${node.Region}".`);
  }
  for (const { Name, Update } of job.TaskGroups) {
    const advice =
      "needs Nomad's servers; the local scheduler rolls updates by task state and checks, with max_parallel";
    if (Update && Update.Canary > 0) refusals.push(`Group "${Name}": update.canary ${advice}.`);
    if (Update?.HealthCheck === "manual") refusals.push(`Group "${Name}": update.health_check = "manual" ${advice}.`);
  }
  return refusals;
}
