import { isDeepStrictEqual } from "node:util";
import type { ClientConfig } from "../../config/agent-config.ts";
import { loadAgentConfig } from "../../config/load.ts";

export type GivenSettings = Pick<ClientConfig, "volumes" | "artifact" | "template" | "chrootEnv">;

/** What `run` takes from an agent's config files. The rest of its node is made to suit the job. */
export function readGivenSettings(paths: readonly string[], warn: (message: string) => void): GivenSettings {
  const { config, warnings } = loadAgentConfig(paths);
  const { volumes, artifact, template, chrootEnv } = config.client;
  const taken = { volumes, artifact, template, ...(chrootEnv && { chrootEnv }) };
  const plain = loadAgentConfig([]).config;
  for (const warning of warnings) warn(warning);
  if (!isDeepStrictEqual(config, { ...plain, client: { ...plain.client, ...taken } }))
    warn("run takes only the client's host_volume, artifact, template and chroot_env from --config");
  return taken;
}
