import { createHash } from "node:crypto";
import type { Job } from "@cgwarden/jobspec";
import type { WireScalingPolicy } from "../../wire/progress.ts";
import type { Call } from "../route.ts";
import { list } from "./list.ts";
import { found } from "./lookup.ts";

export async function listPolicies(call: Call): Promise<object[]> {
  const [job, type] = [call.query.text("job"), call.query.text("type")];
  const wanted = allPolicies(call).filter(({ Target, Type }) => (!job || Target.Job === job) && Type.startsWith(type));
  const policies = await list(call, wanted, { order: "id" });
  return policies.map(({ Min: _min, Max: _max, Policy: _policy, Namespace: _namespace, ...stub }) => stub);
}

export function readPolicy(call: Call): WireScalingPolicy {
  return found(
    allPolicies(call).find(({ ID }) => ID === call.id),
    "policy",
  );
}

export function allPolicies({ agent }: Call): WireScalingPolicy[] {
  return agent.state.jobs().flatMap(policiesOf);
}

/** A policy is not stored: it is its group's `scaling` block, under an ID that lasts until the job is purged. */
function policiesOf({ Namespace, ID: Job, TaskGroups, Stop, CreateIndex, JobModifyIndex }: Job): WireScalingPolicy[] {
  return TaskGroups.flatMap(({ Name: Group, Scaling }) => {
    if (!Scaling) return [];
    const digest = createHash("sha256").update(JSON.stringify([Namespace, Job, Group, CreateIndex]));
    return {
      ID: digest.digest("hex").replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5"),
      Namespace,
      Type: "horizontal",
      Target: { Namespace, Job, Group },
      Min: Number(Scaling.Min),
      Max: Number(Scaling.Max),
      Policy: Scaling.Policy ?? null,
      // An autoscaler must not act on a job that is stopped.
      Enabled: Scaling.Enabled !== false && !Stop,
      CreateIndex,
      ModifyIndex: JobModifyIndex,
    };
  });
}
