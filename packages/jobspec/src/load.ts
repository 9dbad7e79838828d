import { findUnsupported, type SupportOptions } from "./check/unsupported.ts";
import { validateJob } from "./check/validate.ts";
import { completeJob } from "./complete.ts";
import type { Job } from "./job.ts";
import { type ParseOptions, parseJob } from "./parse/parse-job.ts";
import { inFileOrder, JobError } from "./problems.ts";

/** Completes a parsed job or an API request's, and throws one `JobError` with all that is invalid or unsupported. */
export function acceptJob(input: unknown, options?: Pick<SupportOptions, "features">): Job {
  const job = completeJob(input);
  const diagnostics = [...validateJob(job), ...findUnsupported(job, { features: options?.features })];
  if (diagnostics.length > 0) throw new JobError(inFileOrder(diagnostics));
  return job;
}

/** From a file's content to a job that cgwarden can run. */
export function loadJob(content: string | Uint8Array, options?: ParseOptions): Job {
  return acceptJob(parseJob(content, options));
}
