import { accessSync, constants, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { errnoOf } from "@cgwarden/core/util";
import type { NetworkConfig } from "../config/network-settings.ts";
import { messageOf } from "../model/errors.ts";

/** One entry of a network's `plugins`. It goes to the plugin as it is. */
export interface PluginConfig {
  readonly type: string;
  readonly capabilities?: Readonly<Record<string, boolean>>;
  readonly ipMasq?: boolean;
  readonly ipam?: { readonly type?: string; readonly [setting: string]: unknown };
  readonly [setting: string]: unknown;
}

export interface CniNetwork {
  readonly name: string;
  readonly cniVersion: string;
  readonly plugins: readonly PluginConfig[];
}

/** Nomad's folder, then Debian's and Fedora's. */
const USUAL_FOLDERS = "/opt/cni/bin:/usr/lib/cni:/usr/libexec/cni";
/** Nomad's servers place a bridge only where all of these are. */
const BRIDGE_PLUGINS = ["bridge", "firewall", "host-local", "loopback", "portmap"];
export const INSTALL_PLUGINS = "install the CNI plugins (containernetworking-plugins), or set cni_path";

export function pluginFolders({ cniPath }: NetworkConfig): string[] {
  const folders = cniPath ?? (process.env.CNI_PATH || USUAL_FOLDERS).split(":").filter(Boolean);
  return folders.map((folder) => resolve(folder));
}

/** A service's `PATH` may lack the folders that hold iptables. */
export function toolFolders(): string[] {
  return [...new Set([...(process.env.PATH ?? "").split(":"), "/usr/sbin", "/usr/bin", "/sbin", "/bin"])].filter(
    Boolean,
  );
}

export function findProgram(name: string, folders: readonly string[]): string | undefined {
  return folders.map((folder) => join(folder, name)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** What the host lacks for `mode = "bridge"`, with the way out. */
export function bridgeProblem(config: NetworkConfig): string | undefined {
  const tools = config.bridgeSubnetV6 ? ["iptables", "ip6tables"] : ["iptables"];
  const tool = tools.find((name) => !findProgram(name, toolFolders()));
  return missingPlugins(BRIDGE_PLUGINS, config) ?? (tool && `${tool} is not on the agent's PATH; install it`);
}

export function networkProblem({ plugins }: CniNetwork, config: NetworkConfig): string | undefined {
  const types = plugins.flatMap(({ type, ipam }) => (ipam?.type ? [type, ipam.type] : [type]));
  return missingPlugins([...new Set(types)], config);
}

function missingPlugins(types: readonly string[], config: NetworkConfig): string | undefined {
  const folders = pluginFolders(config);
  const missing = types.filter((type) => !findProgram(type, folders));
  return missing.length > 0 ? `${folders.join(":")} lacks ${missing.join(", ")}; ${INSTALL_PLUGINS}` : undefined;
}

export interface Configured {
  /** By name. Of two with one name, the first file's counts. */
  readonly networks: ReadonlyMap<string, CniNetwork>;
  /** By path, why a file gives none. */
  readonly unreadable: ReadonlyMap<string, string>;
}

/** The networks that the files in `cni_config_dir` describe. */
export function readNetworks({ cniConfigDir }: NetworkConfig): Configured {
  const [networks, unreadable] = [new Map<string, CniNetwork>(), new Map<string, string>()];
  const attempt = (path: string, read: () => void): void => {
    try {
      read();
    } catch (error) {
      unreadable.set(path, errnoOf(error) ?? messageOf(error));
    }
  };
  attempt(cniConfigDir, () => {
    const names = existsSync(cniConfigDir) ? readdirSync(cniConfigDir) : [];
    for (const name of names.filter((each) => /\.(conf|conflist|json)$/.test(each)).sort()) {
      const path = join(cniConfigDir, name);
      attempt(path, () => {
        const network = parseNetwork(new TextDecoder().decode(readFileSync(path)));
        if (!networks.has(network.name)) networks.set(network.name, network);
      });
    }
  });
  return { networks, unreadable };
}

/** Why `cni/NAME` names no network. */
export function describeAbsence({ cniConfigDir }: NetworkConfig, { unreadable }: Configured): string {
  const skipped = [...unreadable].map(([path, problem]) => `; cannot read ${path}: ${problem}`);
  return `no file in ${cniConfigDir} (cni_config_dir) has that name${skipped.join("")}`;
}

function parseNetwork(text: string): CniNetwork {
  const written = JSON.parse(text) ?? {};
  const { name, cniVersion = "", plugins = [written] } = written;
  if (typeof name !== "string" || name === "") throw new Error('it has no "name"');
  const isPlugin = (plugin: Partial<PluginConfig> | null): boolean =>
    typeof plugin?.type === "string" && /^[^/]+$/.test(plugin.type);
  if (!Array.isArray(plugins) || plugins.length === 0 || !plugins.every(isPlugin))
    throw new Error('each of its plugins needs a "type" that is a file\'s name');
  return { name, cniVersion, plugins };
}
