import type { DeviceRule } from "@cgwarden/core";
import type { IsolationMode } from "@cgwarden/jobspec";
import type { LogLevel } from "../util/log.ts";
import { type ArtifactConfig, defaultArtifactConfig } from "./artifact-settings.ts";
import { type ConsulConfig, defaultConsulConfig } from "./consul-settings.ts";
import { defaultDockerConfig, defaultPodmanConfig, type EngineConfig } from "./engine-config.ts";
import { defaultGpuConfig, type GpuConfig } from "./gpu-settings.ts";
import { defaultJavaConfig, type JavaConfig } from "./java-settings.ts";
import { defaultNetworkConfig, type NetworkConfig } from "./network-settings.ts";
import { defaultQemuConfig, type QemuConfig } from "./qemu-settings.ts";
import { defaultTemplateConfig, type TemplateConfig } from "./template-settings.ts";
import { defaultVaultConfig, type VaultConfig } from "./vault-settings.ts";
import { defaultVolumeConfig, type VolumeConfig } from "./volume-settings.ts";

/** The agent's settings, merged, with Nomad's defaults. An absent field has no default that a file could give. */
export interface AgentConfig {
  readonly name?: string;
  readonly region: string;
  readonly datacenter: string;
  readonly dataDir?: string;
  /** The `iss` of the identities that the local agent signs. */
  readonly oidcIssuer?: string | undefined;
  readonly http: HttpConfig;
  readonly logLevel: LogLevel;
  readonly logJson: boolean;
  readonly acl: { readonly enabled: boolean };
  readonly ui: { readonly enabled: boolean };
  readonly tls: TlsConfig;
  readonly client: ClientConfig;
  readonly consul: ConsulConfig;
  readonly vault: VaultConfig;
  readonly java: JavaConfig;
  readonly qemu: QemuConfig;
  readonly gpus: GpuConfig;
  readonly rawExec: RawExecConfig;
  readonly exec: ExecConfig;
  readonly docker: EngineConfig;
  readonly podman: EngineConfig;
}

export interface HttpConfig {
  /** Where the API listens: `addresses.http`, which may be several with spaces between, else `bind_addr`, else loopback. */
  readonly address: string;
  readonly isAddressGiven?: boolean;
  readonly port: number;
  /** Where other nodes should fetch migrating data. */
  readonly advertise?: { readonly host: string; readonly port?: number };
}

export interface TlsConfig {
  readonly http: boolean;
  readonly rpc: boolean;
  readonly caFile?: string;
  readonly certFile?: string;
  readonly keyFile?: string;
  readonly verifyServerHostname: boolean;
  readonly verifyHttpsClient: boolean;
  readonly minVersion: "TLSv1.2" | "TLSv1.3";
}

export interface ClientConfig {
  /** `servers`, then `server_join.retry_join`, each as `host:port`. With any, the node joins them. */
  readonly servers: readonly string[];
  /** Set where Nomad would run the files as a client with no server of its own. */
  readonly expectsServers?: "from Consul" | "from somewhere";
  /** From `server_join`. */
  readonly retryIntervalMs: number;
  /** From `NOMAD_CLIENT_INTRO_TOKEN`, else `intro_token.jwt` in the client's state folder. */
  readonly introToken?: string;
  readonly nodePool: string;
  readonly nodeClass: string;
  readonly meta: Readonly<Record<string, string>>;
  readonly stateDir?: string;
  readonly allocDir?: string;
  readonly cgroupParent?: string;
  /** A list such as `"0-3"`. */
  readonly reservableCores?: string;
  readonly reserved: ReservedResources;
  /** Caps on all tasks together. 0 lifts one, and an absent one is left as it is. */
  readonly taskBudget?: { readonly cpuMHz?: number; readonly memoryMB?: number; readonly pids?: number };
  /** By job id, or `*` for all: the variables that its tasks may read besides their own. A last `*` matches any rest. */
  readonly variableGrants?: Readonly<Record<string, readonly string[]>>;
  readonly cpuTotalComputeMHz?: number;
  readonly memoryTotalMB?: number;
  readonly diskTotalMB?: number;
  readonly networkInterface?: string;
  readonly network: NetworkConfig;
  readonly template: TemplateConfig;
  readonly artifact: ArtifactConfig;
  readonly volumes: VolumeConfig;
  readonly minDynamicPort: number;
  readonly maxDynamicPort: number;
  readonly maxKillTimeoutMs: number;
  readonly gcMaxAllocs: number;
  readonly gcIntervalMs: number;
  readonly nomadServiceDiscovery: boolean;
  /** Host path to path inside an `exec` task's root. Absent for the driver's default set. */
  readonly chrootEnv?: Readonly<Record<string, string>>;
  /** From the options `env.denylist`, `user.denylist` and `user.checked_drivers`. Absent for Nomad's defaults. */
  readonly envDenylist?: readonly string[];
  readonly userDenylist?: readonly string[];
  readonly userCheckedDrivers?: readonly string[];
  /** From the options `fingerprint.allowlist` and `fingerprint.denylist`. */
  readonly fingerprintAllowlist?: readonly string[];
  readonly fingerprintDenylist?: readonly string[];
}

/** What the host keeps for itself. */
export interface ReservedResources {
  readonly cpuMHz: number;
  readonly memoryMB: number;
  readonly diskMB: number;
  /** A list such as `"0-1"`. */
  readonly cores?: string;
  readonly ports: readonly number[];
}

export interface RawExecConfig {
  /** Absent when no file says: off, unless `--dev`. */
  readonly enabled?: boolean;
  readonly noCgroups: boolean;
  readonly deniedEnvvars?: readonly string[];
}

export interface ExecConfig {
  /** False when the options `driver.allowlist` or `driver.denylist` turn it off. */
  readonly enabled: boolean;
  /** Lower case with no `cap_` prefix, or `"all"`. Absent for Nomad's default set. */
  readonly allowCaps?: readonly string[];
  readonly defaultPidMode: IsolationMode;
  readonly defaultIpcMode: IsolationMode;
  /** What a job's `device_rules` may add. */
  readonly allowDeviceRules: readonly DeviceRule[];
}

export const defaultAgentConfig: AgentConfig = {
  region: "global",
  datacenter: "dc1",
  http: { address: "127.0.0.1", port: 4646 },
  logLevel: "info",
  logJson: false,
  acl: { enabled: false },
  ui: { enabled: true },
  tls: { http: false, rpc: false, verifyServerHostname: false, verifyHttpsClient: false, minVersion: "TLSv1.2" },
  client: {
    servers: [],
    retryIntervalMs: 30_000,
    nodePool: "default",
    nodeClass: "",
    meta: {},
    reserved: { cpuMHz: 0, memoryMB: 0, diskMB: 0, ports: [] },
    network: defaultNetworkConfig,
    template: defaultTemplateConfig,
    artifact: defaultArtifactConfig,
    volumes: defaultVolumeConfig,
    minDynamicPort: 20_000,
    maxDynamicPort: 32_000,
    maxKillTimeoutMs: 30_000,
    gcMaxAllocs: 50,
    gcIntervalMs: 60_000,
    nomadServiceDiscovery: true,
  },
  consul: defaultConsulConfig,
  vault: defaultVaultConfig,
  java: defaultJavaConfig,
  qemu: defaultQemuConfig,
  gpus: defaultGpuConfig,
  rawExec: { noCgroups: false },
  exec: {
    enabled: true,
    defaultPidMode: "private",
    defaultIpcMode: "private",
    allowDeviceRules: [],
  },
  docker: defaultDockerConfig,
  podman: defaultPodmanConfig,
};

/** The flags that `agent` and `run` share. */
export interface CgroupOptions {
  readonly cgroupParent?: string;
  readonly bestEffort?: boolean;
  /** False with `--no-cgroups`. */
  readonly cgroups: boolean;
}
