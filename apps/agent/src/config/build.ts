import { type AgentConfig, type ClientConfig, defaultAgentConfig as defaults } from "./agent-config.ts";
import { buildArtifact } from "./artifact-settings.ts";
import { buildDocker, buildPodman } from "./build-engines.ts";
import { buildConsul } from "./consul-settings.ts";
import { buildGpus } from "./gpu-settings.ts";
import { buildJava } from "./java-settings.ts";
import { buildNetwork } from "./network-settings.ts";
import { commaList, over } from "./over.ts";
import { buildQemu } from "./qemu-settings.ts";
import type { Settings } from "./settings.ts";
import { buildTemplate } from "./template-settings.ts";
import { buildVault } from "./vault-settings.ts";
import { buildVolume } from "./volume-settings.ts";

export function buildConfig(settings: Settings, env: Readonly<Record<string, string | undefined>> = {}): AgentConfig {
  const allowed = commaList(settings["client.options.driver.allowlist"] || undefined);
  const denied = commaList(settings["client.options.driver.denylist"]);
  const isOff = (driver: string): boolean => allowed?.includes(driver) === false || denied?.includes(driver) === true;
  return over(defaults, {
    name: settings.name,
    region: settings.region,
    datacenter: settings.datacenter,
    dataDir: settings.data_dir,
    oidcIssuer: settings["server.oidc_issuer"],
    logLevel: settings.log_level,
    logJson: settings.log_json,
    http: over(defaults.http, {
      address: settings["addresses.http"] ?? settings.bind_addr,
      port: settings["ports.http"],
      isAddressGiven: (settings["addresses.http"] ?? settings.bind_addr) === undefined ? undefined : true,
      advertise: settings["advertise.http"],
    }),
    acl: over(defaults.acl, { enabled: settings["acl.enabled"] }),
    ui: over(defaults.ui, { enabled: settings["ui.enabled"] }),
    tls: over(defaults.tls, {
      http: settings["tls.http"],
      rpc: settings["tls.rpc"],
      caFile: settings["tls.ca_file"],
      certFile: settings["tls.cert_file"],
      keyFile: settings["tls.key_file"],
      verifyServerHostname: settings["tls.verify_server_hostname"],
      verifyHttpsClient: settings["tls.verify_https_client"],
      minVersion: settings["tls.tls_min_version"] === "tls13" ? "TLSv1.3" : undefined,
    }),
    client: buildClient(settings),
    consul: buildConsul(settings, env),
    vault: buildVault(settings, env),
    java: buildJava(settings, isOff("java"), env.PATH),
    qemu: buildQemu(settings, isOff("qemu"), env.PATH),
    gpus: buildGpus(settings, env.PATH),
    rawExec: over(defaults.rawExec, {
      enabled: isOff("raw_exec")
        ? false
        : (settings["plugin.raw_exec.config.enabled"] ?? settings["client.options.driver.raw_exec.enable"]),
      deniedEnvvars: settings["plugin.raw_exec.config.denied_envvars"],
      noCgroups: settings["plugin.raw_exec.config.no_cgroups"] ?? settings["client.options.driver.raw_exec.no_cgroups"],
    }),
    exec: over(defaults.exec, {
      enabled: !isOff("exec"),
      allowCaps: settings["plugin.exec.config.allow_caps"],
      defaultPidMode: settings["plugin.exec.config.default_pid_mode"],
      defaultIpcMode: settings["plugin.exec.config.default_ipc_mode"],
      allowDeviceRules: settings["plugin.exec.config.allow_device_rules"],
    }),
    docker: over(buildDocker(settings), { enabled: isOff("docker") ? false : undefined }),
    podman: over(buildPodman(settings), { enabled: isOff("podman") ? false : undefined }),
  });
}

function buildClient(settings: Settings): ClientConfig {
  const taskBudget = {
    cpuMHz: settings["client.task_budget.cpu"],
    memoryMB: settings["client.task_budget.memory"],
    pids: settings["client.task_budget.pids"],
  };
  const chrootEnv = settings["client.chroot_env"];
  return over(defaults.client, {
    servers: [
      ...new Set([...(settings["client.servers"] ?? []), ...(settings["client.server_join.retry_join"] ?? [])]),
    ],
    expectsServers: expectsServers(settings),
    retryIntervalMs: settings["client.server_join.retry_interval"],
    nodePool: settings["client.node_pool"],
    nodeClass: settings["client.node_class"],
    meta: settings["client.meta"],
    variableGrants: settings["client.variable_grants"],
    stateDir: settings["client.state_dir"],
    allocDir: settings["client.alloc_dir"],
    cgroupParent: settings["client.cgroup_parent"],
    reservableCores: settings["client.reservable_cores"],
    reserved: over(defaults.client.reserved, {
      cpuMHz: settings["client.reserved.cpu"],
      memoryMB: settings["client.reserved.memory"],
      diskMB: settings["client.reserved.disk"],
      cores: settings["client.reserved.cores"],
      ports: settings["client.reserved.reserved_ports"],
    }),
    taskBudget: Object.values(taskBudget).some((cap) => cap !== undefined) ? taskBudget : undefined,
    cpuTotalComputeMHz: settings["client.cpu_total_compute"],
    memoryTotalMB: settings["client.memory_total_mb"],
    diskTotalMB: settings["client.disk_total_mb"],
    networkInterface: settings["client.network_interface"],
    network: buildNetwork(settings),
    template: buildTemplate(settings),
    artifact: buildArtifact(settings),
    volumes: buildVolume(settings),
    minDynamicPort: settings["client.min_dynamic_port"],
    maxDynamicPort: settings["client.max_dynamic_port"],
    maxKillTimeoutMs: settings["client.max_kill_timeout"],
    gcMaxAllocs: settings["client.gc_max_allocs"],
    gcIntervalMs: settings["client.gc_interval"],
    nomadServiceDiscovery: settings["client.nomad_service_discovery"],
    chrootEnv: Object.keys(chrootEnv ?? {}).length > 0 ? chrootEnv : undefined,
    envDenylist: commaList(settings["client.options.env.denylist"]),
    userDenylist: commaList(settings["client.options.user.denylist"]),
    userCheckedDrivers: commaList(settings["client.options.user.checked_drivers"]),
    fingerprintAllowlist: commaList(settings["client.options.fingerprint.allowlist"] || undefined),
    fingerprintDenylist: commaList(settings["client.options.fingerprint.denylist"]),
  });
}

function expectsServers(settings: Settings): ClientConfig["expectsServers"] {
  if (!settings["client.enabled"] || settings["server.enabled"]) return undefined;
  return settings["consul.client_auto_join"] ? "from Consul" : "from somewhere";
}
