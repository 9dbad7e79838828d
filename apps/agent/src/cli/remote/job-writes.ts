import { admitJob, type Job } from "@cgwarden/jobspec";
import { isParent, nextLaunchOf, scheduleProblems } from "../../model/batch.ts";
import { UserError } from "../../model/errors.ts";
import { JOB_FEATURES } from "../../node/features.ts";
import { type JobFile, readJobFile } from "../shared/job-file.ts";
import type { VariableOptions } from "../shared/options.ts";
import { printable } from "../shared/terminal.ts";
import { ApiClient, ApiFailure } from "./api-client.ts";
import { confirmGuess } from "./confirm.ts";
import { findJob, findJobToChange, type JobAddress, jobAddress } from "./find.ts";
import { followStop } from "./monitor.ts";
import { localTime, say, warn } from "./print.ts";
import { finishRollout, type WriteOptions, type Written } from "./rollout.ts";
import type { ConnectionOptions } from "./settings.ts";

/** Reads a job file, and says where its job belongs. */
export async function prepareJob(
  file: string,
  options: ConnectionOptions & VariableOptions,
): Promise<JobFile & { accepted: Job; job: JobAddress }> {
  const read = await readJobFile(file, { vars: options.var ?? [], varFiles: options.varFile ?? [] });
  // Checked here too, because only here can a mistake be shown with its line.
  const accepted = await admitJob(read.parsed, { features: JOB_FEATURES });
  const namespace = options.namespace || read.parsed.Namespace || process.env.NOMAD_NAMESPACE || "default";
  return { ...read, accepted, job: jobAddress(accepted.ID, namespace) };
}

export async function runJob(
  file: string,
  options: WriteOptions & VariableOptions & { checkIndex?: number; preserveCounts?: boolean },
): Promise<void> {
  const api = new ApiClient(options);
  const { parsed, source, format, accepted, job } = await prepareJob(file, options);
  const { ID } = accepted;
  if (options.wait) checkThatItEnds(accepted);
  const VariableFlags = Object.fromEntries((options.var ?? []).map((pair) => pair.split(/=(.*)/s, 2)));
  const written = await api.write<Written>("PUT", "jobs", job.scope, {
    Job: parsed,
    Submission: { Source: source, Format: format, VariableFlags },
    EnforceIndex: options.checkIndex !== undefined,
    JobModifyIndex: options.checkIndex,
    PreserveCounts: options.preserveCounts,
  });
  warn(written.Warnings);
  if (isParent(accepted)) return say(`Job "${ID}" is registered. ${await describeLaunches(accepted)}`);
  say(`Job "${ID}" is registered. Evaluation ID: ${written.EvalID}`);
  await finishRollout(api, job, written, options);
}

function checkThatItEnds(job: Job): void {
  if (isParent(job)) {
    const command = job.ParameterizedJob ? "job dispatch" : "job periodic force";
    throw new UserError(`Registering this job runs nothing to wait for. Give --wait to "cgwarden ${command}".`);
  }
  if (!job.Type.endsWith("batch")) throw new UserError(`--wait needs a batch job. A ${job.Type} job does not end.`);
}

export async function validateJobFile(file: string, options: ConnectionOptions & VariableOptions): Promise<void> {
  const { parsed } = await readJobFile(file, { vars: options.var ?? [], varFiles: options.varFile ?? [] });
  const problems = await scheduleProblems(await admitJob(parsed, { features: JOB_FEATURES }));
  if (problems.length > 0) throw new UserError(problems.map(printable).join("\n"));
  try {
    const verdict = await new ApiClient(options).write<{ Error: string; Warnings?: string }>(
      "PUT",
      "validate/job",
      {},
      { Job: parsed },
    );
    warn(verdict.Warnings);
    if (verdict.Error) throw new UserError(verdict.Error.split("\n").map(printable).join("\n"));
  } catch (error) {
    if (!(error instanceof ApiFailure) || (error.status !== undefined && error.status !== 403)) throw error;
    process.stderr.write(`Not checked against a node's drivers and cgroups. ${error.message.split("\n")[0]}\n`);
  }
  say("Job validation successful");
}

export async function stopJob(
  prefix: string,
  options: WriteOptions & { purge?: boolean; yes?: boolean; shutdownDelay: boolean },
): Promise<void> {
  const api = new ApiClient(options);
  const job = await findJob(api, prefix);
  await confirmGuess(options.purge ? "Stop and purge" : "Stop", prefix, job.id, options.yes);
  const parameters = { ...job.scope, purge: options.purge, no_shutdown_delay: !options.shutdownDelay };
  const { EvalID } = await api.write<Written>("DELETE", job.path, parameters);
  if (options.detach && EvalID) return say(`Job "${job.id}" is stopping. Evaluation ID: ${EvalID}`);
  await followStop(api, job, EvalID, () => true);
  say(`Job "${job.id}" is ${options.purge ? "stopped and purged" : "stopped"}.`);
}

export async function scaleJob(
  prefix: string,
  group: string | undefined,
  count: number,
  options: WriteOptions & { message?: string },
): Promise<void> {
  const api = new ApiClient(options);
  const job = await findJobToChange(api, prefix);
  const groups = (await api.get<Job>(job.path, job.scope)).TaskGroups.map(({ Name }) => Name);
  if (group === undefined && groups.length > 1) {
    throw new UserError(`Name the group to scale. The job has: ${groups.map(printable).join(", ")}`);
  }
  const Target = { Job: job.id, Group: group ?? groups[0] };
  const written = await api.write<Written>("PUT", `${job.path}/scale`, job.scope, {
    Count: count,
    Target,
    Message: options.message,
  });
  say(`Group "${Target.Group}" is scaled to ${count}. Evaluation ID: ${written.EvalID}`);
  await finishRollout(api, job, written, options);
}

async function describeLaunches(job: Job): Promise<string> {
  const next = await nextLaunchOf(job);
  if (next) return `Its next launch is at ${localTime(next)}.`;
  return job.ParameterizedJob ? "It runs when it is dispatched." : "Its periodic block is not enabled.";
}
