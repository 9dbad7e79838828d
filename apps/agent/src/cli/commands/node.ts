import type { Command } from "commander";
import { withConnectionOptions, withViewOptions } from "../client-options.ts";
import { withExamples } from "../shared/options.ts";

export function addNodeCommand(program: Command): void {
  const status = program
    .command("node")
    .description("Inspect an agent's node")
    .command("status")
    .description("List the nodes, or show one with its cgroup parent, drivers and allocations")
    .argument("[node]", "a node's ID, or the start of it")
    .option("--self", "show the agent's own node")
    .action(async (id, options) => (await import("../remote/node-status.ts")).showNodes(id, options));
  withExamples(withConnectionOptions(withViewOptions(status)), "cgwarden node status --self --verbose");
}
