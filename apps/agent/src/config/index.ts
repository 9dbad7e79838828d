export * from "./agent-config.ts";
export { ConfigError, type LoadOptions, loadAgentConfig } from "./load.ts";
