import { type Command, Help, InvalidArgumentError, Option } from "commander";
import { withExamples } from "./shared/options.ts";

export const JOB_FILE = "an HCL or JSON job file, or - for standard input";
export const JOB_ID = "a job's ID, or the start of it";
export const DETACH = "return at once, without following the progress";

const CONNECTION = "Connection:";

export type Subcommand = (name: string, description: string, ...examples: string[]) => Command;

/** Declares subcommands of `parent` that talk to an agent. */
export function subcommandsOf(parent: Command): Subcommand {
  return (name, description, ...examples) =>
    withExamples(withConnectionOptions(parent.command(name).description(description)), ...examples);
}

/** The flags of every command that talks to an agent. */
export function withConnectionOptions(command: Command): Command {
  return command
    .configureHelp({ groupItems: connectionLast })
    .optionsGroup(CONNECTION)
    .option("--address <url>", "the agent (NOMAD_ADDR; default: http://127.0.0.1:4646)")
    .option("--token <token>", "its token (NOMAD_TOKEN; default: a local agent's own, if you may read it)")
    .option("--namespace <name>", "the jobs' namespace, or * in a list (NOMAD_NAMESPACE)")
    .option("--ca-cert <file>", "the CA of the agent's certificate (NOMAD_CACERT)")
    .option("--client-cert <file>", "your certificate, for mutual TLS (NOMAD_CLIENT_CERT)")
    .option("--client-key <file>", "its key (NOMAD_CLIENT_KEY)")
    .option("--tls-server-name <name>", "the name to expect in the certificate (NOMAD_TLS_SERVER_NAME)")
    .option("--tls-skip-verify", "accept any certificate (NOMAD_SKIP_VERIFY)")
    .optionsGroup("Options:");
}

function connectionLast<T extends Command | Option>(
  all: T[],
  visible: T[],
  groupOf: (item: T) => string,
): Map<string, T[]> {
  const groups = [...new Help().groupItems(all, visible, groupOf)];
  return new Map(groups.sort(([one], [other]) => Number(one === CONNECTION) - Number(other === CONNECTION)));
}

export function waitOption(...conflicts: string[]): Option {
  const description = "follow a batch job to its end, and exit as its failed task did";
  return new Option("--wait", description).conflicts(["detach", ...conflicts]);
}

export function withViewOptions(command: Command): Command {
  return command.option("--json", "print JSON").option("--verbose", "print whole IDs and more detail");
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number, 0 or more.");
  return Number(text);
}
