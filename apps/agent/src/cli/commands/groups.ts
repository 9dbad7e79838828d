import type { Command } from "commander";
import { subcommandsOf } from "../client-options.ts";

/** A command that only holds others, which several files may add to. The first to ask describes it. */
export function groupNamed(parent: Command, name: string, description: string = ""): Command {
  return parent.commands.find((each) => each.name() === name) ?? parent.command(name).description(description);
}

/** A command that talks to an agent. */
export function remoteCommand(parent: Command, name: string, description: string, ...examples: string[]): Command {
  return subcommandsOf(parent)(name, description, ...examples);
}
