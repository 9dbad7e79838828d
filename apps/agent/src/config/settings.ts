import { LOG_LEVELS } from "../util/log.ts";
import { ARTIFACT_IGNORED, ARTIFACT_READERS } from "./artifact-settings.ts";
import { CONSUL_IGNORED, CONSUL_READERS } from "./consul-settings.ts";
import { ENGINE_READERS } from "./engine-settings.ts";
import { GPU_IGNORED, GPU_READERS } from "./gpu-settings.ts";
import { JAVA_IGNORED, JAVA_READERS } from "./java-settings.ts";
import { NETWORK_READERS } from "./network-settings.ts";
import { QEMU_IGNORED, QEMU_READERS } from "./qemu-settings.ts";
import * as read from "./readers.ts";
import { TEMPLATE_IGNORED, TEMPLATE_READERS } from "./template-settings.ts";
import { VAULT_IGNORED, VAULT_READERS } from "./vault-settings.ts";
import { VOLUME_IGNORED, VOLUME_READERS } from "./volume-settings.ts";

/** Each setting that has an effect, by its path. */
export const READERS = {
  name: read.text,
  region: read.text,
  datacenter: read.text,
  data_dir: read.path,
  bind_addr: read.listenAddress,
  log_level: read.oneOf(...LOG_LEVELS),
  log_json: read.bool,
  "addresses.http": read.listenAddresses,
  "advertise.http": read.advertisedAddress,
  "server.enabled": read.bool,
  "server.oidc_issuer": read.httpUrl,
  "ports.http": read.port,
  "acl.enabled": read.bool,
  "ui.enabled": read.bool,
  "tls.http": read.bool,
  "tls.rpc": read.bool,
  "tls.ca_file": read.path,
  "tls.cert_file": read.path,
  "tls.key_file": read.path,
  "tls.verify_server_hostname": read.bool,
  "tls.verify_https_client": read.bool,
  "tls.tls_min_version": read.oneOf("tls10", "tls11", "tls12", "tls13"),
  "client.enabled": read.bool,
  "client.servers": read.listOf(read.serverAddress),
  "client.server_join.retry_join": read.listOf(read.serverAddress),
  "client.server_join.retry_interval": read.milliseconds,
  "client.node_pool": read.text,
  "client.node_class": read.text,
  "client.meta": read.textMap,
  "client.chroot_env": read.textMap,
  "client.variable_grants": read.mapOf(read.listOf(read.variablePattern)),
  "client.state_dir": read.path,
  "client.alloc_dir": read.path,
  "client.cgroup_parent": read.text,
  "client.reservable_cores": read.coreList,
  "client.reserved.cpu": read.count,
  "client.reserved.memory": read.count,
  "client.reserved.disk": read.count,
  "client.reserved.cores": read.coreList,
  "client.reserved.reserved_ports": read.portList,
  "client.task_budget.cpu": read.count,
  "client.task_budget.memory": read.count,
  "client.task_budget.pids": read.count,
  "client.cpu_total_compute": read.count,
  "client.memory_total_mb": read.count,
  "client.disk_total_mb": read.count,
  "client.network_interface": read.literal,
  "client.min_dynamic_port": read.port,
  "client.max_dynamic_port": read.port,
  "client.max_kill_timeout": read.milliseconds,
  "client.gc_max_allocs": read.count,
  "client.nomad_service_discovery": read.bool,
  "client.gc_interval": read.milliseconds,
  "client.options.driver.allowlist": read.text,
  "client.options.driver.denylist": read.text,
  "client.options.fingerprint.allowlist": read.text,
  "client.options.fingerprint.denylist": read.text,
  "client.options.env.denylist": read.text,
  "client.options.user.denylist": read.text,
  "client.options.user.checked_drivers": read.text,
  "client.options.driver.raw_exec.enable": read.bool,
  "client.options.driver.raw_exec.no_cgroups": read.bool,
  "plugin.raw_exec.config.enabled": read.bool,
  "plugin.raw_exec.config.no_cgroups": read.bool,
  "plugin.raw_exec.config.denied_envvars": read.listOf(read.text),
  "plugin.exec.config.allow_caps": read.listOf(read.capability),
  "plugin.exec.config.default_pid_mode": read.oneOf("private", "host"),
  "plugin.exec.config.default_ipc_mode": read.oneOf("private", "host"),
  "plugin.exec.config.allow_device_rules": read.listOf(read.deviceRule),
  ...CONSUL_READERS,
  ...ENGINE_READERS,
  ...NETWORK_READERS,
  ...JAVA_READERS,
  ...QEMU_READERS,
  ...GPU_READERS,
  ...VOLUME_READERS,
  ...ARTIFACT_READERS,
  ...VAULT_READERS,
  ...TEMPLATE_READERS,
} as const;

export type Path = keyof typeof READERS;
export type Settings = { [P in Path]?: ReturnType<(typeof READERS)[P]> };

function under(prefix: string, names: string): string[] {
  return names.split(/\s+/).map((name) => prefix + name);
}

/** They belong in `client`. At the top of a file, Nomad takes them and does nothing. */
const MISPLACED = "chroot_env meta options retry_join server_join servers start_join template";

export function isMisplaced(path: string): boolean {
  return MISPLACED.split(" ").includes(path);
}

/** Blocks with a name, which their warning gives. */
export const LABELLED: readonly string[] = ["keyring", ...under("client.", "fingerprint host_volume")];

/** Nomad's settings and blocks that mean nothing here. Each gets a warning. */
export const IGNORED: readonly string[] = [
  ...under(
    "",
    `audit autopilot disable_anonymous_signature disable_update_check enable_debug
    enable_syslog eventlog http_api_response_headers keyring leave_on_interrupt leave_on_terminate limits log_file
    log_include_location log_rotate_bytes log_rotate_duration log_rotate_max_files plugin_dir reporting rpc sentinel
    server syslog_facility telemetry`,
  ),
  ...under("", MISPLACED),
  ...CONSUL_IGNORED,
  ...JAVA_IGNORED,
  ...QEMU_IGNORED,
  ...GPU_IGNORED,
  ...VOLUME_IGNORED,
  ...ARTIFACT_IGNORED,
  ...VAULT_IGNORED,
  ...TEMPLATE_IGNORED,
  ...under("", "datadog_tags default_identity enabled_schedulers license service_identity task_identity"),
  ...under("addresses.", "rpc serf"),
  ...under("advertise.", "rpc serf"),
  ...under("ports.", "rpc serf"),
  ...under("ui.", "consul content_security_policy label show_cli_hints vault"),
  ...under("acl.", "policy_ttl replication_token role_ttl token_max_expiration_ttl token_min_expiration_ttl token_ttl"),
  ...under("tls.", "rpc_upgrade_mode tls_cipher_suites tls_prefer_server_cipher_suites"),
  ...under(
    "client.",
    `alloc_mounts_dir client_max_port client_min_port
    common_plugin_dir cpu_disable_dmidecode disk_free_mb drain_on_shutdown fingerprint
    gc_disk_usage_threshold gc_inode_usage_threshold gc_parallel_destroys gc_volumes_on_node_gc
    host_volume_plugin_dir host_volumes_dir log_file network_speed no_host_uuid node_max_allocs
    preferred_address_family reserved.iops server_join.retry_max server_join.start_join stats users`,
  ),
  ...under("plugin.", "raw_exec.args exec.args exec.config.no_pivot_root docker.args podman.args"),
  ...under(
    "plugin.docker.config.",
    "infra_image infra_image_pull_timeout nvidia_runtime windows_allow_insecure_container_admin",
  ),
  ...under("plugin.podman.config.", "client_http_timeout networking recover_stopped"),
];

/** Blocks whose keys Nomad leaves open: other options, other plugins and their settings get a warning. */
export const OPEN_BLOCKS: readonly string[] = [
  "client.options",
  "plugin",
  "vault",
  "plugin.docker.config",
  "plugin.podman.config",
];

/** Restrictions that the agent cannot enforce. To ignore one would allow what the operator forbade, so it is an error. */
export const UNENFORCED: readonly string[] = [
  "client.disable_remote_exec",
  ...under("plugin.raw_exec.config.", "denied_host_gids denied_host_uids"),
  ...under("plugin.exec.config.", "denied_host_gids denied_host_uids"),
];
