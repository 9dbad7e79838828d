import type { Job } from "@cgwarden/jobspec";
import type { Submission } from "../../model/scheduler-records.ts";
import type { JobDiff } from "../../wire/job-diff.ts";
import { CommandFailure } from "../shared/failure.ts";
import { printable } from "../shared/terminal.ts";
import { ApiClient, unlessAbsent } from "./api-client.ts";
import { findJob, findJobToChange } from "./find.ts";
import { localTime, printHeading, printJson, printTable, say } from "./print.ts";
import { printDiff } from "./print-diff.ts";
import { finishRollout, type WriteOptions, type Written } from "./rollout.ts";
import type { ConnectionOptions } from "./settings.ts";

interface VersionOptions extends ConnectionOptions {
  readonly version?: number;
  readonly json?: boolean;
}

interface History {
  /** Newest first. */
  readonly Versions: readonly Job[];
  readonly Diffs: readonly JobDiff[] | null;
}

export async function showHistory(prefix: string, options: VersionOptions & { diff?: boolean }): Promise<void> {
  const api = new ApiClient(options);
  const { path, scope } = await findJob(api, prefix);
  const { Versions, Diffs } = await api.get<History>(`${path}/versions`, { ...scope, diffs: Boolean(options.diff) });
  const shown = options.version === undefined ? Versions : [chooseVersion(Versions, options.version)];
  if (options.json) return printJson(shown);
  const rows = shown.map((job) => [job.Version, String(job.Stable), String(job.Stop), localTime(job.SubmitTime)]);
  printTable(["Version", "Stable", "Stopped", "Submitted"], rows);
  for (const job of shown) {
    const diff = Diffs?.[Versions.indexOf(job)];
    if (!diff) continue;
    printHeading(`Version ${job.Version}`);
    printDiff(diff);
  }
}

export async function inspectJob(prefix: string, options: VersionOptions & { hcl?: boolean }): Promise<void> {
  const api = new ApiClient(options);
  const { path, scope } = await findJob(api, prefix);
  const job =
    options.version === undefined
      ? await api.get<Job>(path, scope)
      : chooseVersion((await api.get<History>(`${path}/versions`, scope)).Versions, options.version);
  if (!options.hcl) return printJson(options.json ? job : { Job: job });
  const submission = await unlessAbsent(api.get<Submission>(`${path}/submission`, { ...scope, version: job.Version }));
  if (!submission)
    throw new CommandFailure(`Version ${job.Version} came without its file. Leave out --hcl for its JSON.`);
  process.stdout.write(submission.Source);
  for (const [name, value] of Object.entries(submission.VariableFlags ?? {}))
    process.stderr.write(`It was run with --var ${printable(`${name}=${value}`)}\n`);
}

export async function revertJob(prefix: string, version: number, options: WriteOptions): Promise<void> {
  const api = new ApiClient(options);
  const job = await findJobToChange(api, prefix);
  const body = { JobID: job.id, JobVersion: version };
  const written = await api.write<Written>("PUT", `${job.path}/revert`, job.scope, body);
  say(`Job "${job.id}" is reverted to version ${version}.${written.EvalID && ` Evaluation ID: ${written.EvalID}`}`);
  await finishRollout(api, job, written, options);
}

export async function evaluateJob(
  prefix: string,
  options: WriteOptions & { forceReschedule?: boolean },
): Promise<void> {
  const api = new ApiClient(options);
  const job = await findJobToChange(api, prefix);
  const body = { JobID: job.id, EvalOptions: { ForceReschedule: options.forceReschedule } };
  const written = await api.write<Written>("PUT", `${job.path}/evaluate`, job.scope, body);
  say(`Job "${job.id}" is planned again. Evaluation ID: ${written.EvalID}`);
  await finishRollout(api, job, written, options);
}

function chooseVersion(versions: readonly Job[], number: number): Job {
  const job = versions.find(({ Version }) => Version === number);
  if (job) return job;
  throw new CommandFailure(
    `The job has no version ${number}. It has: ${versions.map(({ Version }) => Version).join(", ")}`,
  );
}
