import type { Command } from "commander";
import type { NamedKind } from "../remote/named.ts";
import { collect, withExamples } from "../shared/options.ts";
import { groupNamed, remoteCommand } from "./groups.ts";

const named = (): Promise<typeof import("../remote/named.ts")> => import("../remote/named.ts");
const backup = (): Promise<typeof import("../remote/backup.ts")> => import("../remote/backup.ts");

export function addOperatingCommands(program: Command): void {
  addNamedCommands(groupNamed(program, "namespace", "List, apply and delete namespaces"), "namespace");
  addNamedCommands(groupNamed(groupNamed(program, "node"), "pool", "List, apply and delete node pools"), "node pool");

  const validate = groupNamed(program, "config", "Check an agent's configuration")
    .command("validate")
    .description("Check config files and the certificates that they name; needs no agent")
    .argument("<path...>", "files or folders, in the order that the agent is given them")
    .action(async (paths: string[]) => {
      const { validateConfig } = await import("../../daemon/validate.ts");
      for (const warning of validateConfig(paths)) process.stderr.write(`Warning: ${warning}\n`);
      process.stdout.write("Configuration is valid!\n");
    });
  withExamples(validate, "cgwarden config validate /etc/cgwarden.d");

  remoteCommand(
    groupNamed(program, "system", "Tidy an agent"),
    "gc",
    "Remove the jobs and allocations that have ended, with their files and logs",
    "cgwarden system gc",
  ).action(async (options) => (await import("../remote/system.ts")).collectGarbage(options));

  const operator = groupNamed(program, "operator", "Back up and restore an agent's state");
  const snapshot = groupNamed(operator, "snapshot", "Back up and restore an agent's state while it runs");
  remoteCommand(
    snapshot,
    "save",
    "Save the jobs, namespaces, node pools and variables",
    "cgwarden operator snapshot save monday.snap",
  )
    .argument("<file>", "a file that does not exist yet")
    .action(async (file, options) => (await backup()).saveBackup(file, options));
  remoteCommand(
    snapshot,
    "restore",
    "Go back to a backup; jobs that it lacks are purged",
    "cgwarden operator snapshot restore --dry-run monday.snap",
  )
    .argument("<file>", "what operator snapshot save wrote")
    .option("--dry-run", "check the backup and show what it would do")
    .option("--json", "print JSON")
    .action(async (file, options) => (await backup()).restoreBackup(file, options));
}

function addNamedCommands(parent: Command, kind: NamedKind): void {
  remoteCommand(parent, "list", `List the ${kind}s`, `cgwarden ${kind} list`)
    .option("--json", "print JSON")
    .action(async (options) => (await named()).listNamed(kind, options));
  const [show, alias] = kind === "namespace" ? ["status", "inspect"] : ["info", "status"];
  remoteCommand(parent, show, `Show a ${kind}`, `cgwarden ${kind} ${show} prod`)
    .alias(alias)
    .argument("<name>", "its name")
    .option("--json", "print JSON")
    .action(async (name, options) => (await named()).showNamed(kind, name, options));
  remoteCommand(parent, "apply", `Make or change a ${kind}`, `cgwarden ${kind} apply --description Production prod`)
    .argument("<name or file>", "its name, or a file in Nomad's form, HCL or JSON")
    .option("--description <text>", "what it is for")
    .option("--meta <key=value>", "set one of its meta keys; may be repeated", collect)
    .option("--json", "the file is JSON, which is also detected")
    .action(async (name, options) => (await named()).applyNamed(kind, name, options));
  remoteCommand(parent, "delete", `Delete a ${kind} that nothing uses`, `cgwarden ${kind} delete staging`)
    .argument("<name>", "its whole name")
    .action(async (name, options) => (await named()).deleteNamed(kind, name, options));
}
