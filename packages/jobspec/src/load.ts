import { findUnsupported, type JobFeatures, type SupportOptions } from "./check/unsupported.ts";
import { validateJob } from "./check/validate.ts";
import { completeJob } from "./complete.ts";
import type { Job } from "./job.ts";
import { type ParseOptions, parseJob } from "./parse/parse-job.ts";
import { inFileOrder, JobError } from "./problems.ts";

/** Completes a parsed job or an API request's, and throws one `JobError` with all that is invalid or unsupported. */
export function acceptJob(input: unknown, options?: Pick<SupportOptions, "features">): Job {
  return judged(completeJob(input), options?.features);
}

/** As `acceptJob`, but for a job with templates it first waits for `features.loadTemplateCheck`. */
export async function admitJob(input: unknown, { features }: { readonly features: JobFeatures }): Promise<Job> {
  const job = completeJob(input);
  const hasTemplates = job.TaskGroups?.some(({ Tasks }) => Tasks?.some(({ Templates }) => Templates?.length));
  const checkTemplate = hasTemplates && (await features.loadTemplateCheck?.());
  return judged(job, checkTemplate ? { ...features, checkTemplate } : features);
}

function judged(job: Job, features: JobFeatures | undefined): Job {
  const diagnostics = [...validateJob(job), ...findUnsupported(job, { features })];
  if (diagnostics.length > 0) throw new JobError(inFileOrder(diagnostics));
  return job;
}

/** From a file's content to a job that cgwarden can run. */
export function loadJob(content: string | Uint8Array, options?: ParseOptions): Job {
  return acceptJob(parseJob(content, options));
}
