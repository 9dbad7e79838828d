import type { Command } from "commander";
import { withExamples } from "../shared/options.ts";

export interface MigrateOptions {
  readonly cores?: string;
  readonly cgroupParent?: string;
  readonly bestEffort?: boolean;
  readonly dryRun?: boolean;
  readonly json?: boolean;
}

export function addMigrateCommand(program: Command): void {
  const command = program
    .command("migrate")
    .description("bring a cgroup tree left by any Nomad version to today's shape, under its live tasks")
    .option("--cores <list>", "the cores that tasks may use from now on, such as 0-2 (default: as they are)")
    .option("--cgroup-parent <name>", "the tree to migrate (default: nomad.slice on v2, nomad on v1)")
    .option("--best-effort", "go on even if the host lacks the cpu, memory or cpuset controller")
    .option("--dry-run", "print the plan and change nothing")
    .option("--json", "print JSON")
    .action(async (options: MigrateOptions) => {
      const { migrate } = await import("../migrate.ts");
      process.stdout.write(await migrate(options));
    });
  withExamples(command, "cgwarden migrate --dry-run", "cgwarden migrate --cores 0-2");
}
