import { readdirSync } from "node:fs";
import { cli, tempDir } from "@cgwarden/vm/guest";

export { jobOf, NO_RETRIES, shellTask } from "../test/support/job-text.ts";

/** The command line that runs `job` in the foreground. */
export function runCommand(job, ...flags) {
  return [cli, "run", ...flags, `${tempDir({ "job.nomad.hcl": job })}/job.nomad.hcl`];
}

/** The cgroups of tasks, in every hierarchy. */
export function taskCgroups() {
  const entries = readdirSync("/sys/fs/cgroup", { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory() && /^[\da-f]{8}-/.test(entry.name)).map(({ name }) => name);
}
