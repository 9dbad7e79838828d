import type { Job } from "@cgwarden/jobspec";
import { UserError } from "../../../model/errors.ts";
import type { JobRef } from "../../../model/scheduler-records.ts";
import type { BatchScheduler, RestoredJobs } from "../../../ports/batch.ts";
import type { World } from "../apply/world.ts";
import { dispatch, force } from "./launch.ts";
import { loadCalendarFor } from "./parent.ts";
import { restoreJobs, saveJobs } from "./saved-jobs.ts";

interface Parts {
  readonly world: World;
  refusals(job: Job): string[];
  /** Learns what placing `job` needs to know. */
  prepare(job: Job): Promise<void>;
  preview<Result>(work: () => Result): Result;
  write<Result>(work: () => Result): Promise<Result>;
}

export function createBatchScheduler({ world, refusals, prepare, write, preview }: Parts): BatchScheduler {
  const { tables } = world;
  async function launching<Result>(parent: JobRef, work: () => Result): Promise<Result> {
    const head = tables.head(parent);
    if (head) await prepare(tables.version(head).job);
    return write(work);
  }
  return {
    dispatch: (job, request) => launching(job, () => dispatch(world, job, request)),
    force: (job) => launching(job, () => force(world, job)),
    saveJobs: () => saveJobs(tables),
    async prepareRestore(saved) {
      const live = saved
        .filter(({ isFinished, latest }) => !isFinished && !latest.job.Stop)
        .map(({ latest }) => latest.job);
      const problems = live.flatMap((job) => refusals(job).map((reason) => `Job "${job.ID}": ${reason}`));
      if (problems.length > 0)
        throw new UserError(
          ["This agent cannot run the backup's jobs, so nothing has been changed.", ...problems].join("\n"),
        );
      await loadCalendarFor(saved.map(({ latest }) => latest.job));
      for (const job of live) await prepare(job);
      const work = (): RestoredJobs => restoreJobs(world, saved);
      return { expected: preview(work), restore: () => write(work) };
    },
  };
}
