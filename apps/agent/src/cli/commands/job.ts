import type { Command } from "commander";
import { UserError } from "../../model/errors.ts";
import {
  DETACH,
  JOB_FILE,
  JOB_ID,
  subcommandsOf,
  waitOption,
  wholeNumber,
  withViewOptions,
} from "../client-options.ts";
import { withVariableOptions } from "../shared/options.ts";
import { addVersionCommands } from "./releases.ts";

export function addJobCommand(program: Command): void {
  const job = program.command("job").description("Run, inspect and stop an agent's jobs");
  const subcommand = subcommandsOf(job);

  withVariableOptions(
    subcommand(
      "run",
      "Submit a job and follow it until it is healthy",
      "cgwarden job run web.nomad.hcl",
      "cgwarden job run --detach --var count=3 web.nomad.hcl",
      "cgwarden job run --wait migrate.nomad.hcl",
      "cgwarden job run --output web.nomad.hcl",
    ),
  )
    .argument("<file>", JOB_FILE)
    .option("--detach", DETACH)
    .addOption(waitOption("output"))
    .option("--output", "print the job as JSON and submit nothing; needs no agent")
    .option("--check-index <index>", "refuse unless this is the job's modify index; 0 for a new job", wholeNumber)
    .option("--preserve-counts", "keep the counts that the job has been scaled to")
    .option("--json", "the file is JSON, which is also detected")
    .action(async (file, options) => {
      if (!options.output) return (await import("../remote/job-writes.ts")).runJob(file, options);
      const { printJobOutput } = await import("../shared/job-file.ts");
      await printJobOutput(file, { vars: options.var ?? [], varFiles: options.varFile ?? [] });
    });

  withViewOptions(subcommand("status", "List the jobs, or show one", "cgwarden job status", "cgwarden job status web"))
    .argument("[job]", JOB_ID)
    .action(async (id, options) => (await import("../remote/job-status.ts")).showJobs(id, options));

  subcommand("stop", "Stop a job and wait until its tasks are gone", "cgwarden job stop --purge web")
    .argument("<job>", JOB_ID)
    .option("--purge", "forget the job too")
    .option("--detach", DETACH)
    .option("--no-shutdown-delay", "skip the job's shutdown_delay")
    .option("--yes", "do not ask when the ID is only the start of a job's")
    .action(async (id, options) => (await import("../remote/job-writes.ts")).stopJob(id, options));

  subcommand("scale", "Change a group's count", "cgwarden job scale web 5", "cgwarden job scale shop workers 0")
    .usage("[options] <job> [group] <count>")
    .argument("<job>", JOB_ID)
    .argument("<group>", "needed when the job has several")
    .argument("[count]", "how many allocations the group should have")
    .option("--message <text>", "why, for job scaling-events")
    .option("--detach", DETACH)
    .action(async (id, first: string, second: string | undefined, options) => {
      const count = second ?? first;
      if (!/^\d+$/.test(count)) throw new UserError(`The count must be a whole number, not ${JSON.stringify(count)}.`);
      const { scaleJob } = await import("../remote/job-writes.ts");
      await scaleJob(id, second === undefined ? undefined : first, Number(count), options);
    });

  withVariableOptions(
    subcommand(
      "validate",
      "Check a job file, and against the agent if one answers",
      "cgwarden job validate web.nomad.hcl",
    ),
  )
    .argument("<file>", JOB_FILE)
    .action(async (file, options) => (await import("../remote/job-writes.ts")).validateJobFile(file, options));

  addVersionCommands(subcommand);
}
