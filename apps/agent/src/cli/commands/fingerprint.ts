import type { Command } from "commander";
import { withExamples } from "../shared/options.ts";

export interface FingerprintOptions {
  readonly json?: boolean;
  readonly mountinfo?: string;
}

export function addFingerprintCommand(program: Command): void {
  const command = program
    .command("fingerprint")
    .description("show the host's cgroup layout, controllers, features and node attributes")
    .option("--json", "print JSON")
    .option("--mountinfo <file>", "resolve this saved /proc/self/mountinfo (- for stdin), and read nothing else")
    .action(async (options: FingerprintOptions) => {
      const { describeHost } = await import("../fingerprint.ts");
      process.stdout.write(await describeHost(options));
    });
  withExamples(
    command,
    "cgwarden fingerprint --json",
    "ssh node1 cat /proc/self/mountinfo | cgwarden fingerprint --mountinfo -",
  );
}
