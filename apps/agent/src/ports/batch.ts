import type { JobRef, JobVersion } from "../model/scheduler-records.ts";

/** The scheduler's work on the children of jobs, and on all jobs at once. Its writes are like the scheduler's own. */
export interface BatchScheduler {
  dispatch(job: JobRef, request: DispatchRequest): Promise<Launched>;
  /** Launches a periodic job now, whatever its `prohibit_overlap` says. */
  force(job: JobRef): Promise<Launched>;
  /** For a backup: every job but the children that have ended. */
  saveJobs(): SavedJob[];
  /** Checks a backup's jobs, and changes nothing. `restore` then makes them the registered ones, in one write. */
  prepareRestore(jobs: readonly SavedJob[]): Promise<{ expected: RestoredJobs; restore(): Promise<RestoredJobs> }>;
}

export interface DispatchRequest {
  readonly payload: Uint8Array;
  readonly meta: Readonly<Record<string, string>>;
  readonly idempotencyToken?: string | undefined;
  readonly idPrefix?: string | undefined;
  readonly priority?: number | undefined;
}

export interface Launched {
  readonly DispatchedJobID: string;
  /** Empty if the token had been used, or the child is periodic. */
  readonly EvalID: string;
  readonly EvalCreateIndex: number;
  readonly JobCreateIndex: number;
  readonly Index: number;
}

export interface SavedJob {
  /** Oldest first. */
  readonly history: readonly JobVersion[];
  readonly latest: JobVersion;
  /** A batch job that had done its work, which a restore must not repeat. */
  readonly isFinished: boolean;
}

export interface RestoredJobs {
  readonly Added: readonly JobRef[];
  readonly Changed: readonly JobRef[];
  readonly Unchanged: readonly JobRef[];
  readonly Purged: readonly JobRef[];
}
