import type { Command } from "commander";
import { withConnectionOptions } from "../client-options.ts";
import { withExamples } from "../shared/options.ts";

export function addUiCommand(program: Command): void {
  const command = program
    .command("ui")
    .description("Open the agent's web page in a browser, signed in")
    .argument("[id]", "a job or an allocation to open; the start of its ID will do")
    .option("--show-url", "only print the address, which signs in once, within a minute")
    .action(async (id, options) => (await import("../remote/open-page.ts")).openPage(id, options));
  withExamples(withConnectionOptions(command), "cgwarden ui web", "sudo cgwarden ui --show-url");
}
