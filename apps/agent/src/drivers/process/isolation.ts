import type { DriverConfig } from "@cgwarden/jobspec";
import type { AgentConfig, ExecConfig } from "../../config/agent-config.ts";
import type { Isolation } from "../../ports/task-host.ts";

const DEFAULT_CAPABILITIES: readonly string[] =
  "audit_write chown dac_override fowner fsetid kill mknod net_bind_service setfcap setgid setpcap setuid sys_chroot".split(
    " ",
  );

const DEFAULT_BINDS: Readonly<Record<string, string>> = Object.fromEntries(
  "/bin /etc /lib /lib32 /lib64 /run/resolvconf /run/systemd/resolve /sbin /usr".split(" ").map((path) => [path, path]),
);

export function isolationFor(
  config: DriverConfig,
  agent: AgentConfig,
  directories: Pick<Isolation, "taskDirectory" | "sharedDirectory">,
): Isolation {
  const { dataDir, client, tls, exec } = agent;
  return {
    ...directories,
    readOnlyBinds: client.chrootEnv ?? DEFAULT_BINDS,
    hidden: [dataDir, client.stateDir, client.allocDir, tls.keyFile].filter((path) => path !== undefined),
    privatePids: (config.pidMode ?? exec.defaultPidMode) === "private",
    privateIpc: (config.ipcMode ?? exec.defaultIpcMode) === "private",
    capabilities: capabilitiesFor(config, exec),
  };
}

/** What `cap_add` asks for beyond the agent's `allow_caps`. */
export function forbiddenCapabilities({ capAdd }: DriverConfig, exec: ExecConfig): string[] {
  return capAdd.filter((name) => !isAllowed(name, exec));
}

function capabilitiesFor({ capAdd, capDrop }: DriverConfig, exec: ExecConfig): string[] {
  const granted = DEFAULT_CAPABILITIES.filter((name) => isAllowed(name, exec));
  const kept = capDrop.includes("all") ? [] : granted.filter((name) => !capDrop.includes(name));
  return [...new Set([...kept, ...capAdd])];
}

function isAllowed(name: string, { allowCaps = DEFAULT_CAPABILITIES }: ExecConfig): boolean {
  return allowCaps.includes("all") || allowCaps.includes(name);
}
