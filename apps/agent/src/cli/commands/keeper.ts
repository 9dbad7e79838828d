import { resolve } from "node:path";
import type { Command } from "commander";
import { withExamples } from "../shared/options.ts";

export function addKeeperCommand(program: Command): void {
  const command = program
    .command("keeper")
    .summary("run the parent of all tasks as a service of its own")
    .description(
      "Runs the keeper, the parent of all tasks, in the foreground. The agent starts one by itself, so this is only " +
        "for a service manager that should own it.",
    )
    .argument("<directory>", "the keeper's folder, which the agent must use too")
    .action(async (directory: string) => {
      const { becomeKeeper } = await import("../../keeper/keeper-process.ts");
      becomeKeeper(resolve(directory));
    });
  withExamples(command, "cgwarden keeper /var/lib/cgwarden/client/keeper");
}
