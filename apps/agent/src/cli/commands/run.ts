import type { Command } from "commander";
import type { RunOptions } from "../run/run-job.ts";
import { collect, withCgroupOptions, withExamples, withVariableOptions } from "../shared/options.ts";

export function addRunCommand(program: Command): void {
  const command = program
    .command("run")
    .summary("run one job in the foreground, with no agent")
    .description(
      "Runs one job in the foreground, with no agent. Exits with 0 if the job completes, 1 if it fails, and 2 for bad " +
        "input or a host that cannot run it. Ctrl-C stops it; a second Ctrl-C kills it.",
    )
    .argument("<file>", "a job in HCL or JSON, or - for standard input");
  withCgroupOptions(withVariableOptions(command))
    .option(
      "--nomad-var <path:key=value>",
      "set an item of a Nomad variable, from a file with key=@file; may be repeated",
      collect,
    )
    .option("--config <path>", "an agent's config file or folder, for its host volumes; may be repeated", collect)
    .option("--json", "print events, output and the summary as one JSON object a line")
    .action(async (file: string, options: RunOptions) => {
      const { runJob } = await import("../run/run-job.ts");
      process.exitCode = await runJob(file, options);
    });
  withExamples(command, "sudo cgwarden run web.nomad.hcl", "cgwarden run --best-effort --var count=3 build.nomad.hcl");
}
