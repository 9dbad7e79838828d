import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readSettings } from "../daemon/settings.ts";
import { joinsServers } from "../node/control-planes.ts";
import { dataAddress } from "../wire/data-address.ts";
import { buildConfig } from "./build.ts";
import { IGNORED, READERS, UNENFORCED } from "./settings.ts";

/** Every setting of Nomad 1.11.3 that a client's files can hold, by its block. */
const OF_NOMAD = {
  "": `acl addresses advertise audit autopilot bind_addr client consul data_dir datacenter disable_anonymous_signature
    disable_update_check enable_debug enable_syslog eventlog http_api_response_headers keyring leave_on_interrupt
    leave_on_terminate limits log_file log_include_location log_json log_level log_rotate_bytes log_rotate_duration
    log_rotate_max_files name plugin plugin_dir ports region reporting rpc sentinel server syslog_facility telemetry tls ui vault`,
  acl: "enabled policy_ttl replication_token role_ttl token_max_expiration_ttl token_min_expiration_ttl token_ttl",
  addresses: "http rpc serf",
  advertise: "http rpc serf",
  ports: "http rpc serf",
  tls: "ca_file cert_file http key_file rpc rpc_upgrade_mode tls_cipher_suites tls_min_version verify_https_client verify_server_hostname",
  client: `alloc_dir alloc_mounts_dir artifact bind_wildcard_default_host_network bridge_network_hairpin_mode
    bridge_network_name bridge_network_subnet bridge_network_subnet_ipv6 cgroup_parent chroot_env client_max_port
    client_min_port cni_config_dir cni_path common_plugin_dir cpu_disable_dmidecode cpu_total_compute disable_remote_exec
    disk_free_mb disk_total_mb drain_on_shutdown enabled fingerprint gc_disk_usage_threshold gc_inode_usage_threshold
    gc_interval gc_max_allocs gc_parallel_destroys gc_volumes_on_node_gc host_network host_volume host_volume_plugin_dir
    host_volumes_dir log_file max_dynamic_port max_kill_timeout memory_total_mb meta min_dynamic_port network_interface
    network_speed no_host_uuid node_class node_max_allocs node_pool nomad_service_discovery options
    preferred_address_family reservable_cores reserved server_join servers state_dir template users`,
  "client.reserved": "cores cpu disk memory reserved_ports",
  "client.server_join": "retry_interval retry_join retry_max start_join",
  "client.options": `driver.allowlist driver.denylist driver.raw_exec.enable env.denylist fingerprint.allowlist
    fingerprint.denylist user.checked_drivers user.denylist`,
  "plugin.exec.config": "allow_caps default_ipc_mode default_pid_mode denied_host_gids denied_host_uids no_pivot_root",
  "plugin.raw_exec.config": "denied_envvars denied_host_gids denied_host_uids enabled",
};

test("each of Nomad's settings is read, warned about or refused", () => {
  const known = [...Object.keys(READERS), ...IGNORED, ...UNENFORCED];
  const paths = Object.entries(OF_NOMAD).flatMap(([block, names]) =>
    names.split(/\s+/).map((name) => (block ? `${block}.${name}` : name)),
  );
  expect(paths.filter((path) => !known.some((it) => `${it}.`.startsWith(`${path}.`)))).toEqual([]);
});

test("each setting that is read goes into the configuration", () => {
  const used = new Set();
  const note = (_settings, path) => used.add(path) && (path === "client.enabled" || undefined);
  buildConfig(new Proxy({}, { get: note }));
  expect(Object.keys(READERS).filter((path) => !used.has(path))).toEqual([]);
});

function settingsOf(text, flags = {}) {
  const folder = mkdtempSync(join(tmpdir(), "settings-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "agent.hcl"), text);
  return readSettings({ config: [folder], ...flags });
}

test("a client with a consul block finds its servers there, and none runs alone in silence", () => {
  const client = "client { enabled = true }\n";
  for (const consul of ['consul { address = "127.0.0.1:1" }', "consul { client_auto_join = true }"]) {
    expect(joinsServers(settingsOf(client + consul).config)).toBe(true);
    for (const wayOut of ["server { enabled = true }", 'client { servers = ["a"] }'])
      expect(settingsOf(`${client}${consul}\n${wayOut}`).warnings.join()).not.toMatch(/joins no cluster/);
    expect(joinsServers(settingsOf(client + consul, { dev: true }).config)).toBe(false);
  }
  const alone = `${client}consul { use_local_catalog = true }\n`;
  expect(joinsServers(settingsOf(alone).config)).toBe(false);
  expect(() => settingsOf(`${alone}client { servers = ["a"] }`)).toThrow(/for an agent on its own/);
  for (const text of [client, `${client}consul { client_auto_join = false }`])
    expect(settingsOf(text).warnings.at(-1)).toMatch(/joins no cluster and schedules its own jobs/);
});

test("variable_grants takes paths and prefixes by job, and is refused where servers decide", () => {
  const grants = (body) => `client {\nvariable_grants ${body}\n}\n`;
  const { config } = settingsOf(grants('= { "a.b" = ["x", "y/*"], "*" = ["*"] }'));
  expect(config.client.variableGrants).toEqual({ "a.b": ["x", "y/*"], "*": ["*"] });
  expect(() => settingsOf(grants('{ web = ["a/*/b"] }'))).toThrow(/variable_grants has "a\/\*\/b", which is neither/);
  expect(() => settingsOf(grants('{ web = "a" }'))).toThrow(/variable_grants must be a list/);
  for (const joining of ['client { servers = ["a"] }', "client { enabled = true }\nconsul { client_auto_join = true }"])
    expect(() => settingsOf(grants('{ web = ["a"] }') + joining)).toThrow(/give the job an ACL policy/);
});

test("a server_join at the top loads and does nothing, as in Nomad, and the warning says where it belongs", () => {
  const { config, warnings } = settingsOf('server_join { retry_join = ["127.0.0.1:4648"] }');
  expect([config.client.servers, warnings]).toEqual([[], [expect.stringMatching(/server_join has no.*in client/)]]);
});

test.each([
  ["", "10.0.0.5:4646"],
  ['bind_addr = "0.0.0.0"', "10.0.0.5:4646"],
  ['bind_addr = "127.0.0.1"', ""],
  ['addresses { http = "127.0.0.1  10.9.9.9" }', "10.9.9.9:4646"],
  ['advertise { http = "node.example" }', "node.example:4646"],
  ['advertise { http = "[fd00::1]:99" }', "[fd00::1]:99"],
  ['advertise { http = "fd00::1" }', "[fd00::1]:4646"],
  [`advertise { http = "{{ GetInterfaceIP \`lo\` }}:99" }`, "127.0.0.1:99"],
])("with %j, other nodes fetch data from %j", (text, address) => {
  expect(dataAddress(settingsOf(text).config.http, "10.0.0.5")).toBe(address);
});
