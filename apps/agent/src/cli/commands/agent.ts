import type { Command } from "commander";
import type { AgentFlags } from "../../daemon/settings.ts";
import { collect, withCgroupOptions, withExamples } from "../shared/options.ts";

export function addAgentCommand(program: Command): void {
  const command = program
    .command("agent")
    .description("run the service: Nomad's HTTP API, a scheduler for this node, and its tasks")
    .option("--dev", "allow raw_exec, use a temporary data folder unless given one, and stop all tasks on exit")
    .option("--config <path>", "a config file or a folder of them; may be repeated", collect)
    .option("--data-dir <dir>", "where state, logs and task folders are kept")
    .option("--bind <address>", "the address of the HTTP API (default: 127.0.0.1)")
    .option("--node <name>", "this node's name (default: the host name)")
    .option("--dc <name>", "this node's datacenter (default: dc1)")
    .option("--log-level <level>", "debug, info, warn, error or off (default: info)")
    .option("--log-json", "write each log line as JSON")
    .option("--external-keeper", "wait for a keeper that a unit of its own runs, and never start one")
    .action(async (flags: AgentFlags) => {
      const { serve } = await import("../../daemon/serve.ts");
      await serve(flags);
    });
  withExamples(withCgroupOptions(command), "cgwarden agent --dev", "cgwarden agent --config /etc/cgwarden.d");
}
