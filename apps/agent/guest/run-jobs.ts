import { cli, tempDir } from "@cgwarden/vm/guest";

export { jobOf, NO_RETRIES, shellTask } from "../test/support/job-text.ts";

/** The command line that runs `job` in the foreground. */
export function runCommand(job, ...flags) {
  return [cli, "run", ...flags, `${tempDir({ "job.nomad.hcl": job })}/job.nomad.hcl`];
}
