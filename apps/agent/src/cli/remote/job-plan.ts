import { messageOf } from "../../model/errors.ts";
import type { GroupUpdates } from "../../ports/scheduler.ts";
import type { JobDiff } from "../../wire/job-diff.ts";
import type { WireEvaluation } from "../../wire/progress.ts";
import { CommandFailure } from "../shared/failure.ts";
import type { VariableOptions } from "../shared/options.ts";
import { ApiClient } from "./api-client.ts";
import { prepareJob } from "./job-writes.ts";
import { placementFailures } from "./monitor.ts";
import { localTime, printJson, say } from "./print.ts";
import { printDiff } from "./print-diff.ts";
import type { ConnectionOptions } from "./settings.ts";

/** As Nomad's: 1 already says that the job would change. */
const EXIT_ERROR = 255;

interface WirePlan extends Pick<WireEvaluation, "FailedTGAllocs"> {
  readonly JobModifyIndex: number;
  readonly Diff: JobDiff;
  readonly Annotations: { readonly DesiredTGUpdates: Readonly<Record<string, GroupUpdates>> | null } | null;
  readonly NextPeriodicLaunch?: string | null;
  readonly Warnings: string;
}

type PlanOptions = ConnectionOptions & VariableOptions & { readonly json?: boolean };

/** Returns the exit status. */
export async function planJob(file: string, options: PlanOptions): Promise<number> {
  const plan = await fetchPlan(file, options).catch((error) => {
    throw new CommandFailure(messageOf(error), EXIT_ERROR);
  });
  if (options.json) printJson(plan);
  else printPlan(file, plan);
  const groups = Object.values(plan.Annotations?.DesiredTGUpdates ?? {});
  return Number(groups.some((group) => group.Place + group.Stop + group.DestructiveUpdate + group.Canary > 0));
}

async function fetchPlan(file: string, options: PlanOptions): Promise<WirePlan> {
  const api = new ApiClient(options);
  const { job, parsed } = await prepareJob(file, options);
  return api.write("PUT", `${job.path}/plan`, job.scope, { Job: parsed, Diff: true });
}

function printPlan(file: string, plan: WirePlan): void {
  printDiff(plan.Diff);
  const failures = placementFailures(plan);
  const launch = localTime(plan.NextPeriodicLaunch ?? null);
  const lines = [
    ...(failures.length > 0 ? failures : ["Everything fits."]),
    ...(launch ? [`The next launch would be at ${launch}.`] : []),
    ...plan.Warnings.split("\n").filter(Boolean),
    `To run it only if nobody changes the job meanwhile: cgwarden job run --check-index ${plan.JobModifyIndex} ${file}`,
  ];
  for (const line of ["", ...lines]) say(line);
}
