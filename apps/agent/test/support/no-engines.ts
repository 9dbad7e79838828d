import { defaultAgentConfig } from "../../src/config/agent-config.ts";

/** The defaults, for a node that looks for no container engine and so keeps no timer for one. */
export const noEngines = { ...defaultAgentConfig, docker: { ...defaultAgentConfig.docker, enabled: false } };
