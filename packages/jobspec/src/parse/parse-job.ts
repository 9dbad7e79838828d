import { decodeSource, HclError } from "@cgwarden/hcl";
import { isJson } from "@cgwarden/hcl/internal";
import type { ParsedJob } from "../job.ts";
import { JobError } from "../problems.ts";
import { readHclJob } from "./hcl.ts";
import { readJsonJob } from "./json.ts";
import type { VariableInputs } from "./variables.ts";

export interface ParseOptions extends VariableInputs {
  /** For messages. */
  readonly filename?: string;
  /** The folder that `file()` reads from. Without it, a job cannot read files. */
  readonly baseDir?: string;
}

/** Reads HCL or API JSON into the job as written, whether or not cgwarden could run it. Throws `JobError`. */
export function parseJob(content: string | Uint8Array, options: ParseOptions = {}): ParsedJob {
  try {
    const source = decodeSource(content, options.filename ?? "job");
    if (!isJson(source)) return readHclJob(source, options, options.baseDir);
    if (Object.keys(options.vars ?? {}).length > 0 || options.varFiles?.length) {
      throw new JobError([{ message: `${source.filename} is JSON, and only HCL jobs take variables.` }]);
    }
    return readJsonJob(source);
  } catch (error) {
    throw error instanceof HclError && !(error instanceof JobError) ? new JobError(error.diagnostics) : error;
  }
}
