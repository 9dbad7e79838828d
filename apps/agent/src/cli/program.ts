import { Command } from "commander";
import { VERSION } from "../util/version.ts";
import { addAgentCommand } from "./commands/agent.ts";
import { addAllocCommand } from "./commands/alloc.ts";
import { addBatchCommands } from "./commands/batch.ts";
import { addCompletionCommand } from "./commands/completion.ts";
import { addDoctorCommand } from "./commands/doctor.ts";
import { addFingerprintCommand } from "./commands/fingerprint.ts";
import { addJobCommand } from "./commands/job.ts";
import { addKeeperCommand } from "./commands/keeper.ts";
import { addMigrateCommand } from "./commands/migrate.ts";
import { addNodeCommand } from "./commands/node.ts";
import { addOperatingCommands } from "./commands/operating.ts";
import { addDeploymentCommands } from "./commands/releases.ts";
import { addRunCommand } from "./commands/run.ts";
import { addServiceCommand } from "./commands/service.ts";
import { addTopCommand } from "./commands/top.ts";
import { addUiCommand } from "./commands/ui.ts";
import { addVarCommand } from "./commands/var.ts";
import { addWatchCommands } from "./commands/watch.ts";
import { withExamples } from "./shared/options.ts";

/** Each command's file declares its flags and imports the work lazily, so a command loads only what it uses. */
export function buildProgram(): Command {
  const program = new Command("cgwarden")
    .description("Runs Nomad job files under Linux cgroups.")
    .version(`cgwarden ${VERSION}`, "-v, --version")
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  addRunCommand(program);
  addAgentCommand(program);
  addKeeperCommand(program);
  addFingerprintCommand(program);
  addMigrateCommand(program);
  addDoctorCommand(program);
  addJobCommand(program);
  addDeploymentCommands(program);
  addAllocCommand(program);
  addNodeCommand(program);
  addBatchCommands(program);
  addOperatingCommands(program);
  addServiceCommand(program);
  addVarCommand(program);
  addTopCommand(program);
  addUiCommand(program);
  addWatchCommands(program);
  addCompletionCommand(program);
  return withExamples(program, "sudo cgwarden run job.nomad.hcl", "sudo cgwarden agent --dev", "cgwarden doctor");
}
