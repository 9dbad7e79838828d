import type { Command } from "commander";
import { EXIT_FAILED } from "../shared/failure.ts";
import { collect, withExamples } from "../shared/options.ts";

interface DoctorFlags {
  readonly json?: boolean;
  readonly cgroupParent?: string;
  readonly cores?: string;
  readonly config?: readonly string[];
}

export function addDoctorCommand(program: Command): void {
  const command = program
    .command("doctor")
    .description("say what is wrong with the host or its cgroup tree, and how to mend it; changes nothing")
    .option("--json", "print JSON")
    .option("--cgroup-parent <name>", "examine only this parent (default: every tree of cgwarden or Nomad)")
    .option("--cores <list>", "also name the cpusets that keep a parent from shrinking to these cores")
    .option(
      "--config <path>",
      "an agent's config file or folder, for its engines and networks; may be repeated",
      collect,
    )
    .action(async ({ json, cgroupParent, cores, config = [] }: DoctorFlags) => {
      const [{ examine }, { formatDiagnosis }, { loadAgentConfig }] = await Promise.all([
        import("../doctor/examine.ts"),
        import("../doctor/format.ts"),
        import("../../config/index.ts"),
      ]);
      const settings = loadAgentConfig(config, { env: {} }).config;
      const diagnosis = await examine(settings, { parent: cgroupParent, cores });
      process.stdout.write(json ? `${JSON.stringify(diagnosis, null, 2)}\n` : formatDiagnosis(diagnosis));
      if (!diagnosis.healthy) process.exitCode = EXIT_FAILED;
    });
  withExamples(command, "sudo cgwarden doctor", "sudo cgwarden doctor --cores 0-2 --json");
  command.addHelpText("after", "\nExits 1 if there is a problem, and 0 if there are only warnings or nothing.");
}
