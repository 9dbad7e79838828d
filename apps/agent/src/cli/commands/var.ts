import type { Command } from "commander";
import { subcommandsOf, wholeNumber } from "../client-options.ts";

const actions = (): Promise<typeof import("../remote/variables.ts")> => import("../remote/variables.ts");

export function addVarCommand(program: Command): void {
  const parent = program.command("var").description("Keep settings and secrets for tasks");
  const subcommand = subcommandsOf(parent);
  const json = ["--json", "print JSON"] as const;
  const checkIndex = ["--check-index <index>", "only if it was last changed at this index", wholeNumber] as const;

  subcommand("list", "List variables, without their items", "cgwarden var list nomad/jobs")
    .argument("[prefix]", "how their paths start")
    .option(...json)
    .action(async (prefix, options) => (await actions()).listVariables(prefix, options));

  subcommand("get", "Show a variable", "cgwarden var get --item password nomad/jobs/web")
    .argument("<path>", "its path")
    .option("--item <key>", "print this item's value alone")
    .option(...json)
    .action(async (path, options) => (await actions()).getVariable(path, options));

  subcommand("put", "Create or replace a variable", "cgwarden var put nomad/jobs/web user=web password=@password.txt")
    .argument("<path>", "its path")
    .argument("<items...>", "each KEY=VALUE, KEY=@FILE, or KEY=- for standard input")
    .option("--force", "replace it if it exists")
    .option(...checkIndex)
    .option(...json)
    .action(async (path, items, options) => (await actions()).putVariable(path, items, options));

  subcommand("purge", "Delete a variable for good", "cgwarden var purge nomad/jobs/web")
    .argument("<path>", "its path")
    .option(...checkIndex)
    .option(...json)
    .action(async (path, options) => (await actions()).purgeVariable(path, options));

  const reset =
    "Gives up on a key file that is lost, so that the agent can make a new one. Purge every variable first, as none " +
    "can be read again. Identities that were signed before are no longer valid.";
  subcommand("reset-key", reset, "cgwarden var reset-key")
    .summary("Give up on a lost key file")
    .action(async (options) => (await actions()).resetKey(options));
}
