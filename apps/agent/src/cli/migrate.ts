import { type KernelPorts, migrateCgroups } from "@cgwarden/cgroups";
import { forgetNotedCores } from "../node/returning-cores.ts";
import type { MigrateOptions } from "./commands/migrate.ts";
import { printable } from "./shared/terminal.ts";

/** Migrates, and returns what to print. */
export async function migrate(options: MigrateOptions, ports?: KernelPorts): Promise<string> {
  const { cores, cgroupParent: parent, bestEffort, dryRun = false } = options;
  const { steps } = await migrateCgroups({ cores, parent, bestEffort, dryRun, ports });
  if (cores && !dryRun && !ports && steps.length > 0 && process.getuid?.() === 0) forgetNotedCores();
  if (options.json) return `${JSON.stringify({ dryRun, steps }, null, 2)}\n`;
  if (steps.length === 0) return "Nothing to do: the tree has today's shape.\n";
  const count = `${steps.length} ${steps.length === 1 ? "step" : "steps"}`;
  const lines = steps.map((step, index) => `${String(index + 1).padStart(3)}. ${printable(step)}`);
  return `${[...lines, dryRun ? `Dry run: ${count} planned, nothing changed.` : `Migrated in ${count}.`].join("\n")}\n`;
}
