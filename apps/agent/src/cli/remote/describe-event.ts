import type { Job } from "@cgwarden/jobspec";
import type { ServiceRegistration } from "../../model/service.ts";
import type { AllocationStub } from "../../wire/allocation.ts";
import { joinHostPort } from "../../wire/data-address.ts";
import type { WireEvents } from "../../wire/events.ts";
import type { WireDeployment, WireEvaluation } from "../../wire/progress.ts";
import { localTime, shortId, type ViewOptions } from "./print.ts";

interface Payload {
  readonly Job?: Job;
  readonly Deleted?: boolean;
  readonly Allocation?: AllocationStub;
  readonly Deployment?: WireDeployment;
  readonly Evaluation?: WireEvaluation;
  readonly Service?: ServiceRegistration;
  readonly Node?: { readonly Name: string; readonly Status: string; readonly SchedulingEligibility: string };
}

/** One line. Its time is the record's own, where it has one, as the stream begins in the past. */
export function describeEvent(event: NonNullable<WireEvents["Events"]>[number], view: ViewOptions): string {
  const payload: Payload = event.Payload;
  const stamped = payload.Allocation ?? payload.Evaluation ?? payload.Deployment;
  const time = localTime(stamped?.ModifyTime ?? null).padEnd(19);
  const id = stamped ? `${shortId(event.Key, view)} ` : "";
  return `${time}  ${String(event.Index).padStart(5)}  ${event.Topic.padEnd(10)}  ${id}${tell(event.Type, payload)}`;
}

function tell(type: string, { Job, Deleted, Allocation, Deployment, Evaluation, Service, Node }: Payload): string {
  if (Job) return `${Job.ID} version ${Job.Version}: ${Deleted ? "removed" : Job.Stop ? "stopped" : Job.Status}`;
  if (Allocation) return `${Allocation.Name}: ${tellAllocation(Allocation)}`;
  if (Deployment) {
    const groups = Object.entries(Deployment.TaskGroups).map(
      ([name, { HealthyAllocs, DesiredTotal }]) => `${name} ${HealthyAllocs}/${DesiredTotal} healthy`,
    );
    return `${Deployment.JobID} version ${Deployment.JobVersion}: ${Deployment.StatusDescription} (${groups.join(", ")})`;
  }
  if (Evaluation) {
    const unplaced = Object.entries(Evaluation.FailedTGAllocs ?? {}).map(
      ([group, { Reason }]) => `; ${Reason ?? `${group} cannot be placed`}`,
    );
    return `${Evaluation.JobID}: ${Evaluation.Status} (${Evaluation.TriggeredBy})${unplaced.join("")}`;
  }
  if (Service) {
    const change = type === "ServiceRegistration" ? "registered" : "deregistered";
    return `${Service.ServiceName} at ${joinHostPort(Service.Address, Service.Port)}: ${change}`;
  }
  return Node ? `${Node.Name}: ${Node.Status}, ${Node.SchedulingEligibility} (${type})` : type;
}

function tellAllocation({ ClientStatus, DesiredStatus, TaskStates }: AllocationStub): string {
  const [latest] = Object.entries(TaskStates ?? {})
    .flatMap(([task, { Events }]) => (Events ?? []).map((event) => ({ task, ...event })))
    .reverse()
    .sort((one, other) => other.Time - one.Time);
  const status = DesiredStatus === "run" ? ClientStatus : `${ClientStatus}, told to ${DesiredStatus}`;
  return latest ? `${status}; ${latest.task}: ${latest.Type}: ${latest.DisplayMessage}` : status;
}
