import { defaultAgentConfig } from "../../src/config/agent-config.ts";

/** The defaults, for a node that looks for no container engine and no Consul, and so keeps no timer for them. */
export const noEngines = {
  ...defaultAgentConfig,
  client: { ...defaultAgentConfig.client, fingerprintDenylist: ["consul"] },
  docker: { ...defaultAgentConfig.docker, enabled: false },
};
