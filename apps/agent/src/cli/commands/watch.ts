import type { Command } from "commander";
import { wholeNumber, withConnectionOptions } from "../client-options.ts";
import { collect, withExamples } from "../shared/options.ts";

const actions = (): Promise<typeof import("../remote/watch.ts")> => import("../remote/watch.ts");

export function addWatchCommands(program: Command): void {
  const events = program
    .command("events")
    .description("Follow what happens to jobs, allocations, deployments, services and the node")
    .argument("[job]", "only this job's events; its whole ID")
    .option(
      "--topic <topic[:key]>",
      "Job, Allocation, Deployment, Evaluation, Service or Node; may be repeated",
      collect,
    )
    .option("--index <index>", "start at this index (default: the recent past)", wholeNumber)
    .option("--json", "print each event as a line of JSON")
    .option("--verbose", "print whole IDs")
    .action(async (job, options) => (await actions()).followEvents(job, options));
  withExamples(withConnectionOptions(events), "cgwarden events web", "cgwarden events --topic Deployment --json");

  const monitor = program
    .command("monitor")
    .description("Follow an agent's log")
    .option("--log-level <level>", "debug, info, warn or error, whatever the agent's own level", "info")
    .option("--json", "print each line as JSON")
    .action(async (options) => (await actions()).followLog(options));
  withExamples(withConnectionOptions(monitor), "cgwarden monitor --log-level debug");
}
