import type { AllocationStub } from "../../wire/allocation.ts";
import type { JobStub } from "../../wire/job.ts";
import type { WireEvaluation } from "../../wire/progress.ts";
import { CommandFailure, EXIT_FAILED } from "../shared/failure.ts";
import { printable } from "../shared/terminal.ts";
import { type ApiClient, unlessAbsent } from "./api-client.ts";
import type { JobAddress } from "./find.ts";
import { explainIdleness, follow, placementFailures } from "./monitor.ts";
import { say, shortId } from "./print.ts";
import { conditionOf, isLive, troublesOf } from "./trouble.ts";

/** Follows a batch job through its restarts and replacements. If it fails, this rejects with the task's exit status. */
export async function followToEnd(api: ApiClient, job: JobAddress, evaluationId: string): Promise<void> {
  const readEvaluation = (): Promise<WireEvaluation | undefined> =>
    evaluationId ? unlessAbsent(api.get(`evaluation/${evaluationId}`, job.scope)) : Promise.resolve(undefined);
  const since = (await readEvaluation())?.CreateTime ?? Date.now() * 1e6;
  let ended: JobStub | undefined;
  let wasBusy = false;
  await follow(api, job, since, async (allocations, progress) => {
    const evaluation = await readEvaluation();
    if (evaluation?.Status === "pending") return false;
    const unplaced = evaluation ? placementFailures(evaluation) : [];
    if (unplaced.length > 0) progress(`${unplaced.join(" ")} It starts when it fits.`);
    ended = await unlessAbsent(api.get<JobStub>(job.path, job.scope));
    const isBusy = allocations.some(isLive) || (ended !== undefined && ended.Status !== "dead");
    wasBusy ||= isBusy;
    return !isBusy;
  });
  if (!ended || ended.Stop) throw new CommandFailure(printable(`Job "${job.id}" was stopped before it had finished.`));
  const allocations = await api.get<AllocationStub[]>(`${job.path}/allocations`, job.scope);
  const isOld = !wasBusy && allocations.every(({ CreateTime }) => CreateTime < since);
  if (isOld) return say(`Job "${job.id}" ${await explainIdleness(api, job, allocations, exitStatusOf(allocations))}.`);
  const now = Date.now() * 1e6;
  const condition = conditionOf(ended, allocations, now);
  if (condition === "complete") return say(`Job "${job.id}" is complete.`);
  const [trouble] = troublesOf(allocations, now);
  const why = trouble
    ? `has failed: ${trouble.task}: ${trouble.cause.DisplayMessage}. See: cgwarden alloc status ${shortId(trouble.allocation.ID)}`
    : `has ended without finishing its work. See: cgwarden job status ${job.id}`;
  throw new CommandFailure(printable(`Job "${job.id}" ${why}`), exitStatusOf(allocations));
}

function exitStatusOf(allocations: readonly AllocationStub[]): number {
  const codes = troublesOf(allocations, Date.now() * 1e6).map(({ cause }) => cause.ExitCode);
  return codes.find((code) => code > 0 && code < 256) ?? EXIT_FAILED;
}
