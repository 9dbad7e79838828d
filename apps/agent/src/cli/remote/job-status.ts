import type { Job } from "@cgwarden/jobspec";
import { cronsOf, parameterizedOf, periodicOf } from "@cgwarden/jobspec/internal";
import { isParent, nextLaunchOf } from "../../model/batch.ts";
import type { GroupSummary, JobSummary } from "../../model/scheduler-records.ts";
import type { AllocationStub } from "../../wire/allocation.ts";
import type { JobStub } from "../../wire/job.ts";
import type { WireDeployment, WireEvaluation } from "../../wire/progress.ts";
import { ApiClient } from "./api-client.ts";
import { printDeploymentGroups } from "./deployments.ts";
import { findJob, newestFirst } from "./find.ts";
import { printTroubles, withConditions } from "./job-conditions.ts";
import { placementFailures } from "./monitor.ts";
import {
  localTime,
  printAllocations,
  printFacts,
  printHeading,
  printJson,
  printTable,
  say,
  shortId,
  type ViewOptions,
} from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";
import { conditionOf } from "./trouble.ts";

const CHILDREN_SHOWN = 20;

export async function showJobs(prefix: string | undefined, options: ConnectionOptions & ViewOptions): Promise<void> {
  const api = new ApiClient(options);
  if (prefix !== undefined) return showJob(api, prefix, options);
  const jobs = await withConditions(api, await api.get<JobStub[]>("jobs"));
  if (options.json) return printJson(jobs);
  const rows = jobs.map((job) => {
    return [
      job.ID,
      job.Namespace,
      `${job.Type}${job.Periodic ? "/periodic" : ""}${job.ParameterizedJob ? "/parameterized" : ""}`,
      statusOf(job),
      total(job, "Running"),
      total(job, "Queued"),
      localTime(job.SubmitTime),
      job.Condition,
    ];
  });
  printTable(["ID", "Namespace", "Type", "Status", "Running", "Queued", "Submitted", "Condition"], rows, "No jobs");
}

async function showJob(api: ApiClient, prefix: string, view: ViewOptions): Promise<void> {
  const { path, scope } = await findJob(api, prefix);
  const job = await api.get<Job>(path, scope);
  const [Summary, Allocations, LatestDeployment, Evaluations] = await Promise.all([
    api.get<JobSummary>(`${path}/summary`, scope),
    api.get<AllocationStub[]>(`${path}/allocations`, scope),
    api.get<WireDeployment | null>(`${path}/deployment`, scope),
    api.get<WireEvaluation[]>(`${path}/evaluations`, scope),
  ]);
  if (isParent(job)) return showParent(api, job, Summary, view);
  const Condition = conditionOf({ ...job, JobSummary: Summary }, Allocations, Date.now() * 1e6);
  if (view.json) return printJson({ Job: job, Condition, Summary, Allocations, LatestDeployment, Evaluations });
  printFacts([...factsOf(job), ["Condition", Condition]]);
  printHeading("Summary");
  const columns = ["Queued", "Starting", "Running", "Failed", "Complete", "Lost"] as const;
  const groups = Object.entries(Summary.Summary).map(([name, group]) => [
    name,
    ...columns.map((column) => group[column]),
  ]);
  printTable(["Task Group", ...columns], groups);
  const badVersion = LatestDeployment?.Status === "failed" ? LatestDeployment.JobVersion : undefined;
  const suspects = Allocations.filter(({ JobVersion }) => JobVersion === badVersion);
  if (!job.Stop) await printTroubles(api, Allocations, suspects, view);
  printWaiting(Evaluations);
  if (LatestDeployment) printDeployment(LatestDeployment, view);
  printHeading("Allocations");
  printAllocations(newestFirst(Allocations), view);
}

async function showParent(api: ApiClient, job: Job, Summary: JobSummary, view: ViewOptions): Promise<void> {
  const listed = await api.get<JobStub[]>("jobs", { namespace: job.Namespace, prefix: `${job.ID}/` });
  const children = listed.filter(({ ParentID }) => ParentID === job.ID);
  const Children = await withConditions(api, newestFirst(children), job.Namespace);
  const NextLaunch = (await nextLaunchOf(job)) ?? null;
  if (view.json) return printJson({ Job: job, Summary, NextLaunch, Children });
  const [periodic, parameterized] = [periodicOf(job), parameterizedOf(job)];
  printFacts([
    ...factsOf(job),
    [
      "Schedule",
      periodic && (periodic.Enabled ? `${cronsOf(periodic).join("; ")} (${periodic.TimeZone || "UTC"})` : "off"),
    ],
    ["Next launch", localTime(NextLaunch)],
    ["Payload", parameterized?.Payload],
    ["Required meta", parameterized?.MetaRequired?.join(", ")],
    ["Optional meta", parameterized?.MetaOptional?.join(", ")],
  ]);
  const { Pending = 0, Running = 0, Dead = 0 } = Summary.Children ?? {};
  printHeading(`Children (${Pending} pending, ${Running} running, ${Dead} dead)`);
  const rows = Children.slice(0, view.verbose ? undefined : CHILDREN_SHOWN).map((child) => {
    const [complete, failed] = [total(child, "Complete"), total(child, "Failed")];
    return [child.ID, statusOf(child), complete, failed, localTime(child.SubmitTime), child.Condition];
  });
  printTable(["ID", "Status", "Complete", "Failed", "Launched", "Condition"], rows);
  if (Children.length > rows.length) say(`${Children.length - rows.length} more with --verbose`);
}

function factsOf(job: Job): [string, string | number][] {
  return [
    ["ID", job.ID],
    ["Name", job.Name],
    ["Parent", job.ParentID],
    ["Namespace", job.Namespace],
    ["Type", job.Type],
    ["Version", job.Version],
    ["Submitted", localTime(job.SubmitTime)],
    ["Status", statusOf(job)],
  ];
}

function total({ JobSummary }: JobStub, field: keyof GroupSummary): number {
  return Object.values(JobSummary?.Summary ?? {}).reduce((sum, group) => sum + group[field], 0);
}

function printWaiting(evaluations: readonly WireEvaluation[]): void {
  const failed = newestFirst(evaluations).find((evaluation) => evaluation.FailedTGAllocs);
  if (failed && evaluations.some(({ Status }) => Status === "blocked")) {
    printHeading("Placement Failure");
    for (const line of placementFailures(failed)) say(line);
  }
  const due = evaluations.filter(({ Status }) => Status === "pending").map(({ WaitUntil }) => localTime(WaitUntil));
  const [next] = due.filter(Boolean).sort();
  if (next) {
    printHeading("Rescheduling");
    say(`A failed allocation will be replaced at ${next}`);
  }
}

function printDeployment(deployment: WireDeployment, view: ViewOptions): void {
  printHeading("Latest Deployment");
  say(`${shortId(deployment.ID, view)} ${deployment.Status}: ${deployment.StatusDescription}`);
  printDeploymentGroups(deployment);
}

function statusOf(job: Pick<Job, "Status" | "Stop">): string {
  return job.Stop ? `${job.Status} (stopped)` : job.Status;
}
