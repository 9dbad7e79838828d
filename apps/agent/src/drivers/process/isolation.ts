import type { DriverConfig } from "@cgwarden/jobspec";
import type { AgentConfig, ExecConfig } from "../../config/agent-config.ts";
import { DEFAULT_CAPABILITIES, isCapabilityAllowed } from "../../model/capabilities.ts";
import type { Isolation } from "../../ports/task-host.ts";

const DEFAULT_BINDS: Readonly<Record<string, string>> = Object.fromEntries(
  "/bin /etc /lib /lib32 /lib64 /run/resolvconf /run/systemd/resolve /sbin /usr".split(" ").map((path) => [path, path]),
);

export function isolationFor(
  config: DriverConfig,
  agent: AgentConfig,
  exec: ExecConfig,
  directories: Pick<Isolation, "taskDirectory" | "sharedDirectory" | "mounts">,
  javaHome?: string,
): Isolation {
  const { dataDir, client, tls } = agent;
  return {
    ...directories,
    readOnlyBinds: client.chrootEnv ?? defaultBindsWith(javaHome),
    hidden: [dataDir, client.stateDir, client.allocDir, tls.keyFile].filter((path) => path !== undefined),
    privatePids: (config.pidMode ?? exec.defaultPidMode) === "private",
    privateIpc: (config.ipcMode ?? exec.defaultIpcMode) === "private",
    capabilities: capabilitiesFor(config, exec),
  };
}

function defaultBindsWith(folder: string | undefined): Isolation["readOnlyBinds"] {
  if (!folder || Object.keys(DEFAULT_BINDS).some((path) => `${folder}/`.startsWith(`${path}/`))) return DEFAULT_BINDS;
  return { ...DEFAULT_BINDS, [folder]: folder };
}

/** What `cap_add` asks for beyond the agent's `allow_caps`. */
export function forbiddenCapabilities({ capAdd }: DriverConfig, exec: ExecConfig): string[] {
  return capAdd.filter((name) => !isCapabilityAllowed(name, exec.allowCaps));
}

function capabilitiesFor({ capAdd, capDrop }: DriverConfig, exec: ExecConfig): string[] {
  const granted = DEFAULT_CAPABILITIES.filter((name) => isCapabilityAllowed(name, exec.allowCaps));
  const kept = capDrop.includes("all") ? [] : granted.filter((name) => !capDrop.includes(name));
  return [...new Set([...kept, ...capAdd])];
}
