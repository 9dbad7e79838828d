import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "@cgwarden/jobspec";
import { readSettings, type Settings } from "@cgwarden/jobspec/internal";
import type { DriverEntry } from "../../ports/driver.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { ContainerConfig, EngineName } from "./config/container-config.ts";
import { readDockerKeys } from "./config/docker-keys.ts";
import { readPodmanKeys } from "./config/podman-keys.ts";
import { containerRefusals } from "./config/refusals.ts";
import { findEndpoint, socketPathOf } from "./engine/endpoint.ts";

export const docker: DriverEntry<ContainerConfig> = containerEntry("docker", readDockerKeys);
export const podman: DriverEntry<ContainerConfig> = containerEntry("podman", readPodmanKeys);

const GPU_RUNTIME = "nvidia";

/** That runtime gives a container the GPUs that its environment names. */
function withGpuRuntime(config: ContainerConfig, task: Task, settings: Settings): ContainerConfig {
  if (!task.Resources.Devices?.length) return config;
  if ((config.host.Runtime ?? GPU_RUNTIME) !== GPU_RUNTIME)
    settings.refuse("runtime", `must be "${GPU_RUNTIME}", or left out, for a task with a GPU`);
  return { ...config, host: { ...config.host, Runtime: GPU_RUNTIME } };
}

function containerEntry(name: EngineName, readKeys: typeof readDockerKeys): DriverEntry<ContainerConfig> {
  const isOn = ({ config, dev }: FeatureContext): boolean => config[name].enabled ?? (name === "docker" || dev);
  return {
    name,
    capabilities: { filesystem: "image" },
    isWatched: isOn,
    async probe(context, last, signal) {
      if (!isOn(context)) return { healthy: false, description: "disabled" };
      const plugin = context.config[name];
      const socket = socketPathOf(findEndpoint(name, plugin));
      // A host with no engine loads no more of the driver.
      if (socket !== undefined && !existsSync(socket)) return { healthy: false, description: `no socket at ${socket}` };
      return import("./engine/probe.ts").then(
        ({ probeEngine }) => probeEngine(name, plugin, last, signal),
        () => ({
          healthy: false,
          description: "cgwarden's files have changed since the agent started. Restart the agent",
        }),
      );
    },
    defaultLimits: ({ config }) => ({ pidsLimit: config[name].pidsLimit }),
    readConfig: (task, fill) =>
      readSettings(task, fill, (settings) => withGpuRuntime(readKeys(settings, !fill), task, settings)),
    refusals: (task, config, context) =>
      isOn(context)
        ? containerRefusals(task, config, { name, plugin: context.config[name], mayRefer: true })
        : [
            `the ${name} driver is off on this node; it must not be denylisted${name === "podman" ? ', and needs a plugin "podman" block' : ""}`,
          ],
    loadsAtStart: ({ stateDir }) => existsSync(join(stateDir, name)) && readdirSync(join(stateDir, name)).length > 0,
    load: async (context) => new (await import("./driver.ts")).ContainerDriver(name, context),
  };
}
