/** The settings of the `docker` or the `podman` plugin. */
export interface EngineConfig {
  /** Absent when no file says: Docker is on, and Podman off unless `--dev`. */
  readonly enabled?: boolean;
  /** Absent for the one that the environment names, else the engine's usual socket. */
  readonly endpoint?: string;
  readonly tls: { readonly cert?: string; readonly key?: string; readonly ca?: string };
  /** A file in the format of Docker's `config.json`. */
  readonly authFile?: string;
  /** What follows `docker-credential-` in a program's name. */
  readonly authHelper?: string;
  readonly allowVolumes: boolean;
  readonly selinuxLabel?: string;
  readonly allowPrivileged: boolean;
  /** Lower case with no `cap_` prefix, or `"all"`. Absent for Nomad's default set. */
  readonly allowCaps?: readonly string[];
  /** These three are patterns, in which `*` stands for any text. */
  readonly allowRuntimes: readonly string[];
  readonly allowedModes: Readonly<Partial<Record<"pid" | "ipc" | "userns" | "uts", readonly string[]>>>;
  readonly extraLabels: readonly string[];
  /** Absent for logs that the engine keeps by the task's own `logs` block. */
  readonly logType?: string;
  readonly logOptions?: Readonly<Record<string, string>>;
  readonly disableLogCollection: boolean;
  readonly pidsLimit?: number;
  readonly oomScoreAdj?: number;
  readonly dnsServers?: readonly string[];
  readonly nameAttempts: number;
  readonly pullTimeoutMs: number;
  readonly pullActivityTimeoutMs: number;
  readonly gc: EngineCollection;
}

export interface EngineCollection {
  readonly images: boolean;
  readonly imageDelayMs: number;
  readonly containers: boolean;
  readonly dangling: boolean;
  readonly danglingDryRun: boolean;
  readonly danglingPeriodMs: number;
  readonly danglingGraceMs: number;
}

const MINUTE_MS = 60_000;

export const defaultDockerConfig: EngineConfig = {
  tls: {},
  allowVolumes: false,
  allowPrivileged: false,
  allowRuntimes: ["runc", "nvidia"],
  allowedModes: {},
  extraLabels: [],
  disableLogCollection: false,
  nameAttempts: 5,
  pullTimeoutMs: 5 * MINUTE_MS,
  pullActivityTimeoutMs: 2 * MINUTE_MS,
  gc: {
    images: true,
    imageDelayMs: 3 * MINUTE_MS,
    containers: true,
    dangling: true,
    danglingDryRun: false,
    danglingPeriodMs: 5 * MINUTE_MS,
    danglingGraceMs: 5 * MINUTE_MS,
  },
};

/** Nomad's Podman plugin forbids nothing and collects no image, which is why it is off until a file names it. */
export const defaultPodmanConfig: EngineConfig = {
  ...defaultDockerConfig,
  allowVolumes: true,
  allowPrivileged: true,
  allowCaps: ["all"],
  gc: { ...defaultDockerConfig.gc, images: false },
};
