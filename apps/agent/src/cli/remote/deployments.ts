import type { AllocationStub } from "../../wire/allocation.ts";
import type { WireDeployment } from "../../wire/progress.ts";
import { CommandFailure } from "../shared/failure.ts";
import { printable } from "../shared/terminal.ts";
import { ApiClient } from "./api-client.ts";
import { findJob, newestFirst, onlyMatch } from "./find.ts";
import { printTroubles } from "./job-conditions.ts";
import { followDeployment } from "./monitor.ts";
import { ago, localTime, printFacts, printHeading, printJson, printTable, shortId, type ViewOptions } from "./print.ts";
import type { ConnectionOptions } from "./settings.ts";

export interface DeploymentOptions extends ConnectionOptions {
  /** The name is a job's, and its latest deployment is meant. */
  readonly job?: boolean;
}

export async function findDeployment(api: ApiClient, name: string, byJob: boolean = false): Promise<WireDeployment> {
  if (!byJob) return onlyMatch("deployment", name, await api.get<WireDeployment[]>("deployments"));
  const { id, path, scope } = await findJob(api, name);
  const latest = await api.get<WireDeployment | null>(`${path}/deployment`, scope);
  if (!latest) throw new CommandFailure(`Job "${printable(id)}" has no deployment.`);
  return latest;
}

export async function listDeployments(
  prefix: string | undefined,
  options: ConnectionOptions & ViewOptions,
): Promise<void> {
  const api = new ApiClient(options);
  const job = prefix === undefined ? undefined : await findJob(api, prefix);
  const deployments = newestFirst(
    await api.get<WireDeployment[]>(job ? `${job.path}/deployments` : "deployments", job?.scope),
  );
  if (options.json) return printJson(deployments);
  const rows = deployments.map((one) => [
    shortId(one.ID, options),
    one.JobID,
    one.JobVersion,
    one.Status,
    one.StatusDescription,
  ]);
  printTable(["ID", "Job", "Version", "Status", "Description"], rows, "No deployments");
}

export async function showDeployment(
  name: string,
  options: DeploymentOptions & ViewOptions & { monitor?: boolean },
): Promise<void> {
  const api = new ApiClient(options);
  let deployment = await findDeployment(api, name, options.job);
  const { ID, Namespace: namespace } = deployment;
  if (options.monitor) {
    await followDeployment(api, deployment);
    deployment = await api.get(`deployment/${ID}`, { namespace });
  }
  if (options.json) return printJson(deployment);
  printFacts([
    ["ID", ID],
    ["Job", deployment.JobID],
    ["Version", deployment.JobVersion],
    ["Status", deployment.Status],
    ["Description", deployment.StatusDescription],
  ]);
  printHeading("Groups");
  printDeploymentGroups(deployment);
  printHeading("Allocations");
  const allocations = await api.get<AllocationStub[]>(`deployment/allocations/${ID}`, { namespace });
  const rows = newestFirst(allocations).map(({ DeploymentStatus: status, ...one }) => [
    shortId(one.ID, options),
    `${one.Name}${status?.Canary ? " (canary)" : ""}`,
    one.DesiredStatus,
    one.ClientStatus,
    status?.Healthy ? "healthy" : status?.Healthy === false ? "unhealthy" : "not judged",
    ago(one.CreateTime),
  ]);
  printTable(["ID", "Name", "Desired", "Status", "Health", "Created"], rows, "No allocations");
  await printTroubles(api, allocations, deployment.Status === "failed" ? allocations : [], options);
}

export function printDeploymentGroups({ TaskGroups, Status }: WireDeployment): void {
  const hasCanaries = Object.values(TaskGroups).some(({ DesiredCanaries }) => DesiredCanaries);
  const canaries = <T>(...cells: T[]): T[] => (hasCanaries ? cells : []);
  const deadline = <T>(cell: T): T[] => (Status === "running" ? [cell] : []);
  const rows = Object.entries(TaskGroups).map(([name, group]) => [
    ...[name, group.DesiredTotal, group.PlacedAllocs, group.HealthyAllocs, group.UnhealthyAllocs],
    ...canaries(`${group.DesiredCanaries}`, group.DesiredCanaries ? `${group.Promoted}` : ""),
    ...deadline(localTime(group.RequireProgressBy)),
  ]);
  const header = ["Task Group", "Desired", "Placed", "Healthy", "Unhealthy"];
  printTable([...header, ...canaries("Canaries", "Promoted"), ...deadline("Progress Deadline")], rows);
}
