import type { Job } from "@cgwarden/jobspec";
import type { JobSummary } from "../../model/scheduler-records.ts";
import type { AllocationStub } from "../../wire/allocation.ts";
import type { JobStub } from "../../wire/job.ts";
import type { WireDeployment, WireEvaluation } from "../../wire/progress.ts";
import { ApiClient } from "./api-client.ts";
import { findJob, newestFirst } from "./find.ts";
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

export async function showJobs(prefix: string | undefined, options: ConnectionOptions & ViewOptions): Promise<void> {
  const api = new ApiClient(options);
  if (prefix !== undefined) return showJob(api, prefix, options);
  const jobs = await api.get<JobStub[]>("jobs");
  if (options.json) return printJson(jobs);
  const rows = jobs.map((job) => {
    const groups = Object.values(job.JobSummary?.Summary ?? {});
    const total = (field: "Running" | "Queued"): number => groups.reduce((sum, group) => sum + group[field], 0);
    return [
      job.ID,
      job.Namespace,
      job.Type,
      statusOf(job),
      total("Running"),
      total("Queued"),
      localTime(job.SubmitTime),
    ];
  });
  printTable(["ID", "Namespace", "Type", "Status", "Running", "Queued", "Submitted"], rows, "No jobs");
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
  if (view.json) return printJson({ Job: job, Summary, Allocations, LatestDeployment, Evaluations });
  printFacts([
    ["ID", job.ID],
    ["Name", job.Name],
    ["Namespace", job.Namespace],
    ["Type", job.Type],
    ["Version", job.Version],
    ["Submitted", localTime(job.SubmitTime)],
    ["Status", statusOf(job)],
  ]);
  printHeading("Summary");
  const columns = ["Queued", "Starting", "Running", "Failed", "Complete", "Lost"] as const;
  const groups = Object.entries(Summary.Summary).map(([name, group]) => [
    name,
    ...columns.map((column) => group[column]),
  ]);
  printTable(["Task Group", ...columns], groups);
  printWaiting(Evaluations);
  if (LatestDeployment) printDeployment(LatestDeployment, view);
  printHeading("Allocations");
  printAllocations(newestFirst(Allocations), view);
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
  const columns = ["DesiredTotal", "PlacedAllocs", "HealthyAllocs", "UnhealthyAllocs"] as const;
  const rows = Object.entries(deployment.TaskGroups).map(([name, group]) => [
    name,
    ...columns.map((column) => group[column]),
  ]);
  printTable(["Task Group", "Desired", "Placed", "Healthy", "Unhealthy"], rows);
}

function statusOf(job: Pick<Job, "Status" | "Stop">): string {
  return job.Stop ? `${job.Status} (stopped)` : job.Status;
}
