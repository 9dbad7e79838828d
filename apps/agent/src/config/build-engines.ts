import { defaultDockerConfig, defaultPodmanConfig, type EngineConfig } from "./engine-config.ts";
import { over } from "./over.ts";
import type { Settings } from "./settings.ts";

export function buildDocker(settings: Settings): EngineConfig {
  return over(defaultDockerConfig, {
    endpoint: settings["plugin.docker.config.endpoint"] || settings["client.options.docker.endpoint"] || undefined,
    tls: over(defaultDockerConfig.tls, {
      cert: settings["plugin.docker.config.tls.cert"] ?? settings["client.options.docker.tls.cert"],
      key: settings["plugin.docker.config.tls.key"] ?? settings["client.options.docker.tls.key"],
      ca: settings["plugin.docker.config.tls.ca"] ?? settings["client.options.docker.tls.ca"],
    }),
    authFile: settings["plugin.docker.config.auth.config"] ?? settings["client.options.docker.auth.config"],
    authHelper: settings["plugin.docker.config.auth.helper"] ?? settings["client.options.docker.auth.helper"],
    allowVolumes: settings["plugin.docker.config.volumes.enabled"] ?? settings["client.options.docker.volumes.enabled"],
    selinuxLabel:
      settings["plugin.docker.config.volumes.selinuxlabel"] ?? settings["client.options.docker.volumes.selinuxlabel"],
    allowPrivileged:
      settings["plugin.docker.config.allow_privileged"] ?? settings["client.options.docker.privileged.enabled"],
    allowCaps: settings["plugin.docker.config.allow_caps"] ?? settings["client.options.docker.caps.allowlist"],
    allowRuntimes: settings["plugin.docker.config.allow_runtimes"],
    allowedModes: over(defaultDockerConfig.allowedModes, {
      pid: settings["plugin.docker.config.allowed_modes.pid"],
      ipc: settings["plugin.docker.config.allowed_modes.ipc"],
      userns: settings["plugin.docker.config.allowed_modes.userns"],
      uts: settings["plugin.docker.config.allowed_modes.uts"],
    }),
    extraLabels: settings["plugin.docker.config.extra_labels"],
    logType: settings["plugin.docker.config.logging.type"] || undefined,
    logOptions: settings["plugin.docker.config.logging.config"],
    disableLogCollection: settings["plugin.docker.config.disable_log_collection"],
    pidsLimit: settings["plugin.docker.config.pids_limit"] || undefined,
    oomScoreAdj: settings["plugin.docker.config.oom_score_adj"] || undefined,
    nameAttempts: settings["plugin.docker.config.container_exists_attempts"],
    pullTimeoutMs: settings["plugin.docker.config.image_pull_timeout"] || undefined,
    pullActivityTimeoutMs: settings["plugin.docker.config.pull_activity_timeout"] || undefined,
    gc: over(defaultDockerConfig.gc, {
      images: settings["plugin.docker.config.gc.image"] ?? settings["client.options.docker.cleanup.image"],
      imageDelayMs:
        settings["plugin.docker.config.gc.image_delay"] ?? settings["client.options.docker.cleanup.image.delay"],
      containers: settings["plugin.docker.config.gc.container"] ?? settings["client.options.docker.cleanup.container"],
      dangling: settings["plugin.docker.config.gc.dangling_containers.enabled"],
      danglingDryRun: settings["plugin.docker.config.gc.dangling_containers.dry_run"],
      danglingPeriodMs: settings["plugin.docker.config.gc.dangling_containers.period"] || undefined,
      danglingGraceMs: settings["plugin.docker.config.gc.dangling_containers.creation_grace"],
    }),
  });
}

export function buildPodman(settings: Settings): EngineConfig {
  const sockets = settings["plugin.podman.config.socket"] ?? [];
  const socket = sockets.find(({ name = "default" }) => name === "default") ?? sockets[0];
  const logDriver = settings["plugin.podman.config.logging.driver"];
  return over(defaultPodmanConfig, {
    enabled: settings["plugin.podman.config.enabled"],
    endpoint: settings["plugin.podman.config.socket_path"] || socket?.socket_path,
    authFile: settings["plugin.podman.config.auth.config"],
    authHelper: settings["plugin.podman.config.auth.helper"],
    allowVolumes: settings["plugin.podman.config.volumes.enabled"],
    selinuxLabel: settings["plugin.podman.config.volumes.selinuxlabel"],
    allowPrivileged: settings["plugin.podman.config.allow_privileged"],
    allowCaps: settings["plugin.podman.config.allow_caps"],
    extraLabels: settings["plugin.podman.config.extra_labels"],
    logType: logDriver === "nomad" ? undefined : logDriver || undefined,
    logOptions: settings["plugin.podman.config.logging.options"],
    disableLogCollection: settings["plugin.podman.config.disable_log_collection"],
    dnsServers: settings["plugin.podman.config.dns_servers"],
    gc: over(defaultPodmanConfig.gc, { containers: settings["plugin.podman.config.gc.container"] }),
  });
}
