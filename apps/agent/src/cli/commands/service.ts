import type { Command } from "commander";
import { subcommandsOf, withViewOptions } from "../client-options.ts";

const actions = (): Promise<typeof import("../remote/services.ts")> => import("../remote/services.ts");

export function addServiceCommand(program: Command): void {
  const service = program.command("service").description("Inspect the services in an agent's own catalogue");
  const subcommand = subcommandsOf(service);

  subcommand("list", "List the services with their tags", "cgwarden service list --namespace '*'")
    .option("--json", "print JSON")
    .action(async (options) => (await actions()).listServices(options));

  withViewOptions(subcommand("info", "Show the instances of a service", "cgwarden service info --verbose web"))
    .argument("<service>", "its name")
    .action(async (name, options) => (await actions()).showService(name, options));

  subcommand("delete", "Take one instance out of the catalogue", "cgwarden service delete web _nomad-task-5f3a...")
    .argument("<service>", "its name")
    .argument("<id>", "the instance, as service info --verbose shows it")
    .action(async (name, id, options) => (await actions()).deleteInstance(name, id, options));
}
