import type { Command } from "commander";

export interface VariableOptions {
  readonly var?: readonly string[];
  readonly varFile?: readonly string[];
}

/** Gathers the values of a flag that may be repeated. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function withVariableOptions(command: Command): Command {
  return command
    .option("--var <name=value>", "set one of the job's variables; may be repeated", collect)
    .option("--var-file <file>", "read variables from a file; may be repeated", collect);
}

export function withCgroupOptions(command: Command): Command {
  return command
    .option("--cgroup-parent <name>", "the cgroup that holds all tasks (default: nomad.slice on v2, nomad on v1)")
    .option("--best-effort", "run even where a limit cannot be enforced, and warn about each")
    .option("--no-cgroups", "enforce nothing and write to no cgroup");
}

export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`);
}

export function splitAssignment(text: string, taker: string): [name: string, value: string] {
  const equals = text.indexOf("=");
  if (equals <= 0) throw new Error(`${taker} takes name=value, not ${JSON.stringify(text)}.`);
  return [text.slice(0, equals), text.slice(equals + 1)];
}
