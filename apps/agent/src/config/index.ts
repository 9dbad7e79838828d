import type { AgentConfig } from "./agent-config.ts";

export * from "./agent-config.ts";

export interface LoadOptions {
  /** `--data-dir`, which wins over the files. */
  readonly dataDir?: string;
  readonly env?: Readonly<Record<string, string | undefined>>;
}

export declare function loadAgentConfig(
  paths: readonly string[],
  options?: LoadOptions,
): { config: AgentConfig; warnings: string[] };
