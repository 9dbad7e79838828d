import type { Job } from "@cgwarden/jobspec";
import type { Evaluation, GroupSummary } from "../../model/scheduler-records.ts";
import type { ApiContext } from "../route.ts";
import { type Definition, type Family, type Labels, measure, type Subject } from "./family.ts";

interface Wanted {
  readonly cpu: number;
  readonly memory: number;
}

const SUMMARY: readonly Definition<GroupSummary>[] = [
  ["queued", "gauge", "Allocations that wait to be placed.", (group) => group.Queued],
  ["starting", "gauge", "Allocations that are starting.", (group) => group.Starting],
  ["running", "gauge", "Allocations that are running.", (group) => group.Running],
  ["complete", "gauge", "Allocations that have completed.", (group) => group.Complete],
  ["failed", "gauge", "Allocations that have failed.", (group) => group.Failed],
  ["lost", "gauge", "Allocations that were lost with their node.", (group) => group.Lost],
  ["unknown", "gauge", "Allocations on a node that is out of touch.", (group) => group.Unknown],
];

const STATUS = ["pending", "running", "dead"].map(
  (status): Definition<readonly Job[]> => [
    status,
    "gauge",
    `Jobs that are ${status}.`,
    (jobs) => jobs.filter(({ Status }) => Status === status).length,
  ],
);

const BLOCKED: readonly Definition<readonly Job[]>[] = [
  ["total_blocked", "gauge", "Evaluations that wait for room or a fitting node.", (jobs) => jobs.length],
  ["total_escaped", "gauge", "Those that constrain a unique attribute.", (jobs) => jobs.filter(isEscaped).length],
  ["total_quota_limit", "gauge", "Those that wait for a quota, of which there are none here.", () => 0],
];

const WANTED: readonly Definition<Wanted>[] = [
  ["cpu", "gauge", "CPU for lack of which allocations wait, in MHz.", ({ cpu }) => cpu],
  ["memory", "gauge", "Memory for lack of which allocations wait, in MiB.", ({ memory }) => memory],
];

/** What Nomad's leader reports. In a cluster it does, and this node must not count the same jobs again. */
export function jobMetrics(agent: ApiContext): Family[] {
  const { state, scheduler, node } = agent;
  if (!scheduler) return [];
  const host = node.Name;
  const jobs = state.jobs();
  const blocked = state.evaluations().flatMap((evaluation) => {
    const job = evaluation.Status === "blocked" ? state.job(evaluation) : undefined;
    return job ? { job, labels: { host, job: job.ID, namespace: job.Namespace }, facts: wanted(job, evaluation) } : [];
  });
  const total = (kind: keyof Wanted): number => blocked.reduce((sum, { facts }) => sum + facts[kind], 0);
  const place = { datacenter: node.Datacenter, host, node_class: node.NodeClass, node_pool: node.NodePool };
  const groups = jobs.flatMap((job) => groupsOf(agent, job));
  return [
    ...measure("nomad.nomad.job_summary", SUMMARY, groups),
    ...measure("nomad.nomad.job_status", STATUS, [{ labels: { host }, facts: jobs }]),
    ...measure("nomad.nomad.blocked_evals", BLOCKED, [{ labels: { host }, facts: blocked.map(({ job }) => job) }]),
    ...measure("nomad.nomad.blocked_evals", WANTED, [
      { labels: place, facts: { cpu: total("cpu"), memory: total("memory") } },
    ]),
    ...measure("nomad.nomad.blocked_evals.job", WANTED, blocked),
  ];
}

function groupsOf({ state, node }: ApiContext, { ID, Namespace }: Job): Subject<GroupSummary>[] {
  const [, parent_id = "", kind, launch = ""] = /^(.*?)\/(dispatch|periodic)-(.*)$/s.exec(ID) ?? [];
  const lineage: Labels = kind ? { parent_id, [`${kind}_id`]: launch } : {};
  return Object.entries(state.summary({ Namespace, JobID: ID })?.Summary ?? {}).map(([task_group, facts]) => ({
    labels: { host: node.Name, job: ID, namespace: Namespace, task_group, ...lineage },
    facts,
  }));
}

/** As in Nomad, only the resource that ran out is counted. */
function wanted(job: Job, { FailedTGAllocs }: Evaluation): Wanted {
  const sum = { cpu: 0, memory: 0 };
  for (const { Name, Tasks } of job.TaskGroups) {
    const failure = FailedTGAllocs?.[Name];
    const count = 1 + (failure?.CoalescedFailures ?? 0);
    for (const { Resources } of Tasks) {
      if (failure?.DimensionExhausted?.cpu) sum.cpu += count * Resources.CPU;
      if (failure?.DimensionExhausted?.memory) sum.memory += count * Resources.MemoryMB;
    }
  }
  return sum;
}

function isEscaped(job: Job): boolean {
  return [job, ...job.TaskGroups, ...job.TaskGroups.flatMap(({ Tasks }) => Tasks)]
    .flatMap(({ Constraints }) => Constraints ?? [])
    .some(({ LTarget, RTarget }) => [LTarget, RTarget].some((side) => /^\$\{(node|attr|meta)\.unique\./.test(side)));
}
