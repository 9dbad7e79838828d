import { readFileSync } from "node:fs";
import { errnoOf } from "@cgwarden/core/util";
import type { EngineConfig } from "../../../config/engine-config.ts";
import { DEFAULT_CAPABILITIES, isCapabilityAllowed } from "../../../model/capabilities.ts";
import { UserError } from "../../../model/errors.ts";
import type { NodeIdentity } from "../../../model/node.ts";
import type { RunSpec } from "../../../ports/driver.ts";
import type { AddedMount } from "../../../ports/hook.ts";
import type { ContainerConfig, EngineName } from "../config/container-config.ts";
import { containerRefusals } from "../config/refusals.ts";
import type { Dialect } from "../engine/engine.ts";
import { mountFields } from "./mounts.ts";
import { containerLabels, containerName } from "./names.ts";
import { portBindings } from "./ports.ts";
import { hostnameOf } from "./shared-network.ts";

export interface CreateRequest {
  readonly HostConfig: object;
  readonly [field: string]: unknown;
}

interface Surroundings {
  readonly name: EngineName;
  readonly plugin: EngineConfig;
  readonly node: Pick<NodeIdentity, "ID" | "Name">;
  readonly dialect: Dialect;
  /** The `NetworkMode` that leads into the group's namespace, for a container that joins it. */
  readonly sharedMode?: string | undefined;
  readonly mounts: readonly AddedMount[];
}

const ENGINE_CAPABILITIES = [...DEFAULT_CAPABILITIES, "net_raw"];
/** From this API on, and for Podman, a MAC address belongs to the network's endpoint. */
const ENDPOINT_MAC_MINOR = 44;

/** The container as the job describes it, but for its cgroup. Throws what the operator's rules forbid. */
export function createRequest(
  run: RunSpec<ContainerConfig>,
  { name, plugin, node, dialect, sharedMode, mounts }: Surroundings,
): CreateRequest {
  const { config, placed } = run;
  const { host, endpoint, portMap } = config;
  const refusals = containerRefusals(placed.task, config, { name, plugin, mayRefer: false });
  if (refusals.length > 0) throw new UserError(refusals.join("; "));
  const ofSibling = (mode: string | undefined): string | undefined =>
    mode?.startsWith("task:") ? `container:${containerName(mode.slice("task:".length), placed.allocation.ID)}` : mode;
  const NetworkMode = sharedMode ?? (ofSibling(host.NetworkMode) || "default");
  // The CNI plugins map the ports of a shared network.
  const PortBindings = portBindings({ ...config, host: { NetworkMode } }, placed);
  const mapped = Object.entries(portMap).map(([label, port]) => [`NOMAD_PORT_${label.replace(/[^\w.]/g, "_")}`, port]);
  const { MacAddress, ...addresses } = endpoint;
  const onNetwork = dialect.isPodman || dialect.minor >= ENDPOINT_MAC_MINOR ? endpoint : addresses;
  return {
    ...config.container,
    Image: config.image.name,
    // Docker takes it from the holder.
    ...(sharedMode && dialect.isPodman && { Hostname: hostnameOf(run) }),
    User: run.user,
    Env: Object.entries({ ...run.env, ...Object.fromEntries(mapped) }).map(([key, value]) => `${key}=${value}`),
    Labels: containerLabels(run, plugin, node),
    MacAddress,
    ExposedPorts: Object.fromEntries(Object.keys(PortBindings).map((port) => [port, {}])),
    NetworkingConfig: Object.values(onNetwork).some(Boolean)
      ? { EndpointsConfig: { [NetworkMode]: onNetwork } }
      : undefined,
    HostConfig: {
      ...host,
      ...mountFields(run, name, plugin, mounts),
      ...capabilityFields(config, plugin),
      ...{ NetworkMode, PortBindings },
      IpcMode: ofSibling(host.IpcMode),
      Dns: host.Dns ?? plugin.dnsServers,
      ...(sharedMode && { Dns: undefined, DnsOptions: undefined, DnsSearch: undefined, ExtraHosts: undefined }),
      OomScoreAdj: host.OomScoreAdj ?? plugin.oomScoreAdj,
      // Podman reads a profile's file itself.
      SecurityOpt: dialect.isPodman ? host.SecurityOpt : host.SecurityOpt?.map(withProfileText),
      LogConfig: logConfig(run, plugin, dialect),
    },
  };
}

function capabilityFields({ capAdd, capDrop }: ContainerConfig, { allowCaps }: EngineConfig): object {
  const forbidden = ENGINE_CAPABILITIES.filter((name) => !isCapabilityAllowed(name, allowCaps));
  const listOf = (names: readonly string[]): string[] => (names.includes("all") ? ["all"] : [...new Set(names)].sort());
  return { CapAdd: listOf(capAdd), CapDrop: listOf([...forbidden, ...capDrop]) };
}

/** Docker takes a seccomp profile's text, where the job gives its path. */
function withProfileText(option: string): string {
  const [, path] = /^seccomp[=:](?!unconfined$|builtin$)(.*)/s.exec(option) ?? [];
  if (path === undefined) return option;
  try {
    return `seccomp=${JSON.stringify(JSON.parse(readFileSync(path, "utf8")))}`;
  } catch (error) {
    // The parser's message would quote a file that the job's author may not read.
    throw new UserError(`cannot read the seccomp profile ${path}: ${errnoOf(error) ?? "it is not JSON"}`);
  }
}

/** By default the engine keeps as much as the task's logs hold, so that none is lost while the agent is away. */
function logConfig({ config, placed }: RunSpec<ContainerConfig>, plugin: EngineConfig, { isPodman }: Dialect): object {
  const { logType, logOptions } = config.logType || config.logOptions ? config : plugin;
  if (logType || logOptions) return { Type: logType, Config: logOptions };
  const { MaxFiles, MaxFileSizeMB } = placed.task.LogConfig;
  if (isPodman) return { Type: "k8s-file", Config: { "max-size": `${MaxFiles * MaxFileSizeMB}m` } };
  // `local` keeps bytes that are not UTF-8, but before Docker 23 it runs a terminal's long lines into the next.
  const Config = { "max-size": `${MaxFileSizeMB}m`, "max-file": `${Math.max(2, MaxFiles)}` };
  return { Type: config.container.Tty ? "json-file" : "local", Config };
}
