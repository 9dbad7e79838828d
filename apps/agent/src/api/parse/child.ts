// Parses one job from standard input, for the agent. Evaluating HCL within its limits can take seconds.
import { json } from "node:stream/consumers";
import { completeJob, JobError, parseJob } from "@cgwarden/jobspec";
import type { ParseRequest } from "./parse-apart.ts";

process.on("SIGUSR1", () => {});
const { JobHCL, Variables, Canonicalize } = (await json(process.stdin)) as ParseRequest;
try {
  // With no folder to read from, the job cannot call `file()` on the agent's host.
  const parsed = parseJob(JobHCL, {
    filename: "input.hcl",
    varFiles: Variables.trim() ? [{ filename: "variables.hcl", content: Variables }] : [],
  });
  process.stdout.write(JSON.stringify(Canonicalize ? completeJob(parsed) : parsed));
} catch (error) {
  if (!(error instanceof JobError)) throw error;
  process.stdout.write(error.message);
  process.exitCode = 2;
}
