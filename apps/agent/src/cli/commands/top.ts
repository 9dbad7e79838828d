import { type Command, InvalidArgumentError, Option } from "commander";
import { withConnectionOptions } from "../client-options.ts";
import { SORT_KEYS } from "../remote/top/sort-keys.ts";
import { withExamples } from "../shared/options.ts";

const LEGEND = `
Columns:
  CPU%       of one core
  THR%       of quota periods in which the task was throttled
  MEM        memory charged to the task, beside its LIMIT and PEAK
  IO R/W     bytes a second, read and written
  PSI C/M/I  percent of the last 10 s stalled on CPU, memory and io
  OOM        processes killed for memory
A dash means that this host cannot tell.`;

export function addTopCommand(program: Command): void {
  const top = program
    .command("top")
    .description("Show a live table of an agent's tasks, or of any cgroups")
    .argument("[job]", "only the jobs whose ID starts with this")
    .addOption(new Option("--sort <column>", "what comes first").choices(SORT_KEYS).default("cpu"))
    .option(
      "--cgroup <path>",
      "show this cgroup and all below it, such as / or /system.slice; it needs no agent or root",
    )
    .option("--interval <seconds>", "the time between updates", seconds, 1)
    .option("--once", "print one plain table, as for a pipe")
    .option("--json", "print one reading as JSON")
    .addHelpText("after", LEGEND)
    .action(async (job, options) => (await import("../remote/top/top.ts")).showTop(job, options));
  withExamples(
    withConnectionOptions(top),
    "cgwarden top --sort memory",
    "cgwarden top web | head",
    "cgwarden top --cgroup /",
  );
}

function seconds(text: string): number {
  const value = Number(text.replace(/s$/, ""));
  if (!(value >= 0.2 && value <= 3600)) throw new InvalidArgumentError("It must be from 0.2 to 3600 seconds.");
  return value;
}
