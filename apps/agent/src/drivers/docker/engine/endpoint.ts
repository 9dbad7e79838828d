import type { EngineConfig } from "../../../config/engine-config.ts";
import type { EngineName } from "../config/container-config.ts";

/** The config's, else the one that the engine's own command would use. */
export function findEndpoint(name: EngineName, { endpoint }: Pick<EngineConfig, "endpoint">): string {
  const { DOCKER_HOST, CONTAINER_HOST } = process.env;
  if (name === "docker") return endpoint || DOCKER_HOST || "unix:///var/run/docker.sock";
  const uid = process.getuid?.();
  return endpoint || CONTAINER_HOST || `unix:///run${uid ? `/user/${uid}` : ""}/podman/podman.sock`;
}

export function socketPathOf(endpoint: string): string | undefined {
  return endpoint.startsWith("unix://") ? endpoint.replace(/^unix:\/+/, "/") : undefined;
}
