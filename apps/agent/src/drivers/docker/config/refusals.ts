import { posix } from "node:path";
import type { Task } from "@cgwarden/jobspec";
import type { EngineConfig } from "../../../config/engine-config.ts";
import { isCapabilityAllowed } from "../../../model/capabilities.ts";
import { matchesPattern } from "../../../util/pattern.ts";
import type { ContainerConfig, EngineName } from "./container-config.ts";

const MODES = { pid: "PidMode", ipc: "IpcMode", userns: "UsernsMode", uts: "UTSMode" } as const;
/** They share nothing with the host or with another container. */
const CLOSED_MODES = ["private", "shareable", "none"];

/**
 * What the task asks for beyond what the operator allows. It is asked again before each start, when every `${name}` is
 * filled in; until then `mayRefer` passes over a value that has one.
 */
export function containerRefusals(
  task: Task,
  config: ContainerConfig,
  { name, plugin, mayRefer }: { name: EngineName; plugin: EngineConfig; mayRefer: boolean },
): string[] {
  const { host, pidsLimit = 0 } = config;
  const found: string[] = [];
  const needs = (what: string, setting: string): unknown =>
    found.push(`${what} needs ${setting} in the ${name} plugin's config`);
  const isKnown = (text: string | undefined): text is string => Boolean(text) && !(mayRefer && text?.includes("${"));
  const isListed = (text: string, patterns: readonly string[] = []): boolean =>
    patterns.some((it) => matchesPattern(it, text));

  if (host.Privileged && !plugin.allowPrivileged) needs("privileged", "allow_privileged = true");
  for (const capability of config.capAdd)
    if (!isCapabilityAllowed(capability, plugin.allowCaps))
      needs(`the capability ${capability}`, "to be in allow_caps");
  if (isKnown(host.Runtime) && !isListed(host.Runtime, plugin.allowRuntimes))
    needs(`the runtime ${JSON.stringify(host.Runtime)}`, "to be in allow_runtimes");
  for (const kind of plugin.allowPrivileged ? [] : (Object.keys(MODES) as (keyof typeof MODES)[])) {
    const mode = host[MODES[kind]];
    if (isKnown(mode) && !CLOSED_MODES.includes(mode) && !isListed(mode, plugin.allowedModes[kind]))
      needs(`${kind}_mode ${JSON.stringify(mode)}`, `to be in allowed_modes { ${kind} }, or allow_privileged = true,`);
  }
  if (plugin.pidsLimit && pidsLimit > plugin.pidsLimit)
    found.push(`pids_limit ${pidsLimit} is above the ${name} plugin's pids_limit of ${plugin.pidsLimit}`);
  if (config.cpusetCpus && task.Resources.Cores > 0) found.push("cpuset_cpus cannot be combined with cores");
  if (plugin.allowVolumes) return found;

  const needsVolumes = (what: string): unknown => needs(what, "volumes { enabled = true }");
  if (host.VolumeDriver) needsVolumes("volume_driver");
  for (const { Type, Source } of config.mounts)
    if (Type === "volume") needsVolumes(`the volume ${JSON.stringify(Source)}`);
  for (const source of bindSources(config).filter(isKnown)) {
    // Before the allocation has a folder, only a relative path can be known to lie in it.
    const isOutside = source.startsWith("/") || /^\.\.(\/|$)/.test(posix.join("task", source));
    if (isOutside && mayRefer) found.push(outsideAllocation(source, name));
  }
  return found;
}

export function bindSources({ volumes, mounts, host }: ContainerConfig): string[] {
  const binds = mounts.filter(({ Type }) => Type === "bind").map(({ Source }) => Source);
  return [...(host.VolumeDriver ? [] : volumes.map(({ source }) => source)), ...binds];
}

export function outsideAllocation(source: string, name: EngineName): string {
  return `${JSON.stringify(source)} is outside the allocation's folder, so mounting it needs volumes { enabled = true } in the ${name} plugin's config`;
}
