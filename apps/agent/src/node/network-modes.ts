import { existsSync } from "node:fs";
import { bridgeProblem, describeAbsence, networkProblem, pluginFolders, readNetworks } from "../cni/installation.ts";
import type { NetworkConfig } from "../config/network-settings.ts";
import type { NetworkModes } from "../model/local-node.ts";

export interface NetworkSupport {
  readonly modes: NetworkModes;
  /** Under Nomad's names, by which its servers place a bridge. */
  readonly attributes: Readonly<Record<string, string>>;
}

/** Which kinds of namespace this host can make. */
export async function findNetworkSupport(config: NetworkConfig, isRoot: boolean): Promise<NetworkSupport> {
  if (!isRoot) return { modes: { available: [], problems: {}, otherwise: "it needs root" }, attributes: {} };
  const configured = readNetworks(config);
  const verdicts: (readonly [string, string | undefined])[] = [
    ["none", undefined],
    ["bridge", bridgeProblem(config)],
    ...[...configured.networks].map(([name, network]) => [`cni/${name}`, networkProblem(network, config)] as const),
  ];
  const available = verdicts.filter(([, problem]) => !problem).map(([mode]) => mode);
  const problems = Object.fromEntries(verdicts.flatMap(([mode, problem]) => (problem ? [[mode, problem]] : [])));
  const folders = pluginFolders(config).filter((folder) => existsSync(folder));
  const versions = folders.length > 0 ? await (await import("../cni/plugin-versions.ts")).pluginVersions(folders) : {};
  return {
    modes: { available, problems, otherwise: describeAbsence(config, configured) },
    attributes: {
      ...Object.fromEntries(Object.entries(versions).map(([name, text]) => [`plugins.cni.version.${name}`, text])),
      ...(available.includes("bridge") && { "nomad.bridge.hairpin_mode": `${config.hairpinMode}` }),
    },
  };
}
