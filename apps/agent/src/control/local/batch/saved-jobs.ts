import { messageOf, UserError } from "../../../model/errors.ts";
import { type JobRef, type JobVersion, jobKey } from "../../../model/scheduler-records.ts";
import type { RestoredJobs, SavedJob } from "../../../ports/batch.ts";
import { evaluate, evaluateWaiting } from "../apply/evaluate.ts";
import { deregister, register } from "../apply/requests.ts";
import { addVersion, refOf } from "../apply/versions.ts";
import type { World } from "../apply/world.ts";
import { sameSpec } from "../plan/compare.ts";
import type { JobHead, Tables } from "../state/tables.ts";
import { registeredHead, versionsOf } from "../state/view.ts";
import { joinFamily } from "./children.ts";

export function saveJobs(tables: Tables): SavedJob[] {
  return lasting(tables).map((head) => ({
    history: versionsOf(tables, head).slice(1).reverse(),
    latest: tables.version(head),
    isFinished: head.finishedAtMs !== undefined,
  }));
}

/** A job that is as the backup has it is not touched, so its tasks run on. */
export function restoreJobs(world: World, saved: readonly SavedJob[]): RestoredJobs {
  const { tables } = world;
  const outcome: Record<keyof RestoredJobs, JobRef[]> = { Added: [], Changed: [], Unchanged: [], Purged: [] };
  const kept = new Set(saved.map(({ latest }) => jobKey(refOf(latest.job))));
  for (const { Namespace, JobID } of lasting(tables).filter((head) => !kept.has(jobKey(head)))) {
    tables.index++;
    deregister(world, { Namespace, JobID }, { purge: true });
    outcome.Purged.push({ Namespace, JobID });
  }
  for (const job of saved.toSorted((a, b) => b.latest.job.Priority - a.latest.job.Priority)) {
    const ref = refOf(job.latest.job);
    try {
      outcome[restoreJob(world, job)].push(ref);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(`Cannot restore the job "${ref.JobID}": ${messageOf(error)}. Nothing has been changed.`);
    }
  }
  evaluateWaiting(world);
  return outcome;
}

function lasting(tables: Tables): JobHead[] {
  return [...tables.all.jobs.values()].filter(
    (head) => !head.purged && !(head.parent && head.finishedAtMs !== undefined),
  );
}

function restoreJob(world: World, { history, latest, isFinished }: SavedJob): keyof RestoredJobs {
  const { tables } = world;
  const version = isFinished ? { ...latest, job: { ...latest.job, Stop: true } } : latest;
  const present = registeredHead(tables, refOf(latest.job));
  if (present && [latest, version].some(({ job }) => sameSpec(tables.version(present).job, job))) return "Unchanged";
  tables.index++;
  if (present) {
    register(world, version.job, { submission: version.submission });
    return "Changed";
  }
  restoreHistory(world, history);
  const head = addVersion(world, version);
  evaluate(world, version.job.ParentID ? joinFamily(world, head, version.job) : head, "job-register");
  return "Added";
}

/** Earlier versions keep their numbers, their times and whether they were stable, so that a revert finds them. */
function restoreHistory(world: World, history: readonly JobVersion[]): void {
  const { tables } = world;
  for (const version of history) {
    // As a stopped job, it starts no deployment.
    const added = tables.version(addVersion(world, { job: { ...version.job, Stop: true } })).job;
    const { CreateIndex, ModifyIndex, JobModifyIndex } = added;
    tables.put("versions", { ...version, job: { ...version.job, CreateIndex, ModifyIndex, JobModifyIndex } });
    tables.index++;
  }
}
