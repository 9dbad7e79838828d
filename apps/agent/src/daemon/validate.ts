import { readCertificates } from "../api/tls.ts";
import type { AgentConfig } from "../config/agent-config.ts";
import { readSettings } from "./settings.ts";

/** `config validate`: throws for what would keep an agent from starting, and returns the warnings. */
export function validateConfig(paths: readonly string[]): string[] {
  const { config, warnings } = readSettings({ config: paths, cgroups: false });
  checkCertificates(config);
  const noFolder = "No data_dir is set, so the agent needs --data-dir or --dev.";
  return config.dataDir === undefined ? [...warnings, noFolder] : warnings;
}

export function checkCertificates({ tls }: AgentConfig): void {
  if (tls.http || tls.rpc) readCertificates(tls);
}
