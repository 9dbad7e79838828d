import { UserError } from "../../model/errors.ts";
import type { AllocationStub } from "../../wire/allocation.ts";
import type { WireDeployment } from "../../wire/progress.ts";
import { ApiClient } from "./api-client.ts";
import { type DeploymentOptions, findDeployment } from "./deployments.ts";
import { jobAddress, onlyMatch, warnIfGuessed } from "./find.ts";
import { followDeployment } from "./monitor.ts";
import { say, shortId } from "./print.ts";
import { finishRollout, type WriteOptions, type Written } from "./rollout.ts";

type Options = DeploymentOptions & WriteOptions;

interface Steered extends Written {
  readonly RevertedJobVersion: number | null;
}

export async function promote(name: string, options: Options & { group?: readonly string[] }): Promise<void> {
  const api = new ApiClient(options);
  const deployment = await findToSteer(api, name, options);
  await steer(api, deployment, "promote", { All: !options.group, Groups: options.group }, "is promoted");
  if (!options.detach) await followDeployment(api, deployment);
}

export async function fail(name: string, options: Options): Promise<void> {
  const api = new ApiClient(options);
  const deployment = await findToSteer(api, name, options);
  const steered = await steer(api, deployment, "fail", {}, "has failed");
  if (steered.RevertedJobVersion === null) return;
  await finishRollout(api, jobAddress(deployment.JobID, deployment.Namespace), steered, options);
}

export async function pause(name: string, options: Options): Promise<void> {
  const api = new ApiClient(options);
  await steer(api, await findToSteer(api, name, options), "pause", { Pause: true }, "is paused");
}

export async function resume(name: string, options: Options): Promise<void> {
  const api = new ApiClient(options);
  const deployment = await findToSteer(api, name, options);
  await steer(api, deployment, "pause", { Pause: false }, "is resumed");
  if (!options.detach) await followDeployment(api, deployment);
}

export async function setHealth(
  name: string,
  options: Options & { healthy?: string[]; unhealthy?: string[] },
): Promise<void> {
  if (!options.healthy && !options.unhealthy) throw new UserError("Name an allocation with --healthy or --unhealthy.");
  const api = new ApiClient(options);
  const deployment = await findToSteer(api, name, options);
  const members = await api.get<AllocationStub[]>(`deployment/allocations/${deployment.ID}`, {
    namespace: deployment.Namespace,
  });
  const ids = (prefixes: readonly string[] = []): string[] =>
    prefixes.map((prefix) => onlyMatch("allocation", prefix, members).ID);
  const body = { HealthyAllocationIDs: ids(options.healthy), UnhealthyAllocationIDs: ids(options.unhealthy) };
  await steer(api, deployment, "allocation-health", body, "has the verdict");
}

async function findToSteer(api: ApiClient, name: string, { job }: Options): Promise<WireDeployment> {
  const deployment = await findDeployment(api, name, job);
  if (job) warnIfGuessed(name, deployment.JobID);
  return deployment;
}

async function steer(
  api: ApiClient,
  deployment: WireDeployment,
  verb: string,
  body: object,
  outcome: string,
): Promise<Steered> {
  const { ID: DeploymentID, JobID, Namespace: namespace } = deployment;
  const steered = await api.write<Steered>(
    "PUT",
    `deployment/${verb}/${DeploymentID}`,
    { namespace },
    { DeploymentID, ...body },
  );
  say(`Deployment ${shortId(DeploymentID)} of job "${JobID}" ${outcome}.`);
  if (steered.RevertedJobVersion !== null) say(`The job goes back to version ${steered.RevertedJobVersion}.`);
  return steered;
}
