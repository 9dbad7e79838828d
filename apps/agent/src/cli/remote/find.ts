import { UserError } from "../../model/errors.ts";
import type { AllocationStub, WireAllocation } from "../../wire/allocation.ts";
import type { JobStub } from "../../wire/job.ts";
import type { WireNode } from "../../wire/node.ts";
import { CommandFailure } from "../shared/failure.ts";
import { printable } from "../shared/terminal.ts";
import type { ApiClient } from "./api-client.ts";
import { warn } from "./print.ts";

/** A job, with where to ask about it. */
export interface JobAddress {
  readonly id: string;
  readonly path: string;
  readonly scope: { readonly namespace: string };
}

export function jobAddress(id: string, namespace: string): JobAddress {
  return { id, path: `job/${encodeURIComponent(id)}`, scope: { namespace } };
}

export async function findJob(api: ApiClient, prefix: string): Promise<JobAddress> {
  const job = onlyMatch("job", prefix, await api.get<JobStub[]>("jobs", { prefix }));
  return jobAddress(job.ID, job.Namespace);
}

export async function findJobToChange(api: ApiClient, prefix: string): Promise<JobAddress> {
  const job = await findJob(api, prefix);
  warnIfGuessed(prefix, job.id);
  return job;
}

export function warnIfGuessed(typed: string, id: string): void {
  if (typed !== id) warn(`No job is named "${typed}". Taking "${id}", the only one that starts so.`);
}

export interface AllocationChoice {
  /** The name is a job's. */
  readonly job?: boolean;
  readonly group?: string;
  readonly task?: string | undefined;
}

/** One that runs and is to go on running, of the newest version that has one; or else the newest. */
export function bestAllocation(allocations: readonly AllocationStub[]): AllocationStub | undefined {
  const rank = (one: AllocationStub): number =>
    one.ClientStatus !== "running" ? 0 : one.DesiredStatus === "run" ? 2 : 1;
  return newestFirst(allocations).sort((one, other) => rank(other) - rank(one) || other.JobVersion - one.JobVersion)[0];
}

async function allocationOfJob(api: ApiClient, job: JobAddress, choice: AllocationChoice): Promise<AllocationStub> {
  const { group, task } = choice;
  const all = await api.get<AllocationStub[]>(`${job.path}/allocations`, job.scope);
  const inGroup = all.filter(({ TaskGroup }) => TaskGroup === (group ?? TaskGroup));
  const withTask = inGroup.filter(({ TaskStates }) => task && TaskStates?.[task]);
  const best = bestAllocation(withTask.length > 0 ? withTask : inGroup);
  if (best) return best;
  const groups = [...new Set(all.map(({ TaskGroup }) => TaskGroup))].sort().join(", ");
  const where = groups && ` in a group "${group}", only in: ${groups}`;
  throw new CommandFailure(printable(`Job "${job.id}" has no allocations${where || "."}`));
}

export async function findAllocation(
  api: ApiClient,
  name: string,
  choice: AllocationChoice,
  findItsJob: typeof findJob = findJob,
): Promise<WireAllocation> {
  let stub: AllocationStub;
  if (choice.job) stub = await allocationOfJob(api, await findItsJob(api, name), choice);
  else if (choice.group !== undefined) throw new UserError("--group needs --job.");
  else {
    // Nomad's servers take only whole bytes of an id.
    const prefix = name.replaceAll("-", "").length % 2 === 1 ? name.slice(0, -1) : name;
    stub = onlyMatch("allocation", name, await api.get<AllocationStub[]>("allocations", { prefix }));
  }
  return api.get(`allocation/${stub.ID}`, { namespace: stub.Namespace });
}

/** With no `prefix`, the agent's own. */
export async function findNode(api: ApiClient, prefix: string | undefined): Promise<WireNode> {
  const wanted =
    prefix ?? (await api.get<{ stats: { client?: { node_id: string } } }>("agent/self")).stats.client?.node_id;
  return api.get(`node/${onlyMatch("node", wanted ?? "", await api.get<WireNode[]>("nodes")).ID}`);
}

export function newestFirst<T extends { readonly CreateIndex: number }>(items: readonly T[]): T[] {
  return items.toSorted((one, other) => other.CreateIndex - one.CreateIndex);
}

export function onlyMatch<T extends { readonly ID: string }>(
  what: string,
  prefix: string,
  candidates: readonly T[],
): T {
  // An unset shell variable must not stop the only job there is.
  if (prefix === "") throw new UserError(`The ${what}'s ID is empty.`);
  const exact = candidates.filter(({ ID }) => ID === prefix);
  const matches = exact.length > 0 ? exact : candidates.filter(({ ID }) => ID.startsWith(prefix));
  const [first, second] = matches;
  if (!first) throw new CommandFailure(`No ${what} has an ID that starts with "${printable(prefix)}".`);
  if (!second) return first;
  const ids = matches.slice(0, 20).map(({ ID }) => `  ${printable(ID)}`);
  throw new UserError([`"${printable(prefix)}" fits ${matches.length} ${what}s:`, ...ids].join("\n"));
}

/** The task that was named, or the only one that could be meant. */
export function chooseTask(allocation: WireAllocation, named: string | undefined): string {
  const tasks = allocation.Job.TaskGroups.find(({ Name }) => Name === allocation.TaskGroup)?.Tasks ?? [];
  const [first, second] = tasks.filter((task) => (named ? task.Name === named : !task.Lifecycle));
  if (first && !second) return first.Name;
  const names = tasks.map(({ Name }) => printable(Name)).join(", ");
  throw new UserError(
    `${named ? `There is no task "${printable(named)}".` : "Name a task with --task."} The allocation has: ${names}`,
  );
}
