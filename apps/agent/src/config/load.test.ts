import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { ConfigError, defaultAgentConfig, loadAgentConfig } from "./index.ts";

const root = mkdtempSync(join(tmpdir(), "agent config "));
afterAll(() => rmSync(root, { recursive: true }));

function folder(files: Record<string, string | Buffer>): string {
  const directory = mkdtempSync(join(root, "d"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  return directory;
}

/** Loads the texts as files, in order. */
function load(...texts: (string | Buffer)[]) {
  return loadAgentConfig([folder(Object.fromEntries(texts.map((text, index) => [`${index}.hcl`, text])))], { env: {} });
}

const CLIENT = `# A Nomad client's file.
name       = "nöde-1"
datacenter = "lab"
data_dir   = "/var/lib/nomad"
log_level  = "DEBUG"
bind_addr  = "{{ GetInterfaceIP \\"lo\\" }}"
ports { http = 5656 }

tls {
  rpc       = true
  ca_file   = "/etc/ca.pem"
  cert_file = "/etc/client.pem"
  key_file  = "/etc/client-key.pem"
}

client {
  enabled          = true
  servers          = ["10.0.0.1", "nomad.example:14647", "fd00::1"]
  cgroup_parent    = "work.slice"
  reservable_cores = "1-3"
  max_kill_timeout = "2m"
  server_join { retry_join = ["10.0.0.2"] }
  meta { "rack.row" = 4, owner = "ops" }
  reserved {
    memory         = 512
    reserved_ports = "22, 8500-8502"
  }
  options = { "user.blacklist" = "root, admin" }
}

plugin "raw_exec" {
  config { enabled = true }
}

plugin "exec" {
  config {
    allow_caps         = ["CAP_CHOWN"]
    allow_device_rules = ["c 10:200 rw"]
  }
}
`;

test("with no files, the agent has Nomad's defaults and listens on loopback", () => {
  expect(loadAgentConfig([], { env: {} })).toEqual({ config: defaultAgentConfig, warnings: [] });
});

test("a Nomad client's file loads", () => {
  expect(load(CLIENT)).toMatchObject({
    warnings: [],
    config: {
      name: "nöde-1",
      datacenter: "lab",
      dataDir: "/var/lib/nomad",
      logLevel: "debug",
      http: { address: "127.0.0.1", port: 5656 },
      tls: { rpc: true, http: false, keyFile: "/etc/client-key.pem" },
      client: {
        servers: ["10.0.0.1:4647", "nomad.example:14647", "[fd00::1]:4647", "10.0.0.2:4647"],
        cgroupParent: "work.slice",
        reservableCores: "1-3",
        maxKillTimeoutMs: 120_000,
        meta: { "rack.row": "4", owner: "ops" },
        reserved: { cpuMHz: 0, memoryMB: 512, ports: [22, 8500, 8501, 8502] },
        userDenylist: ["root", "admin"],
      },
      rawExec: { enabled: true, noCgroups: false },
      exec: { allowCaps: ["chown"], allowDeviceRules: [{ type: "c", major: 10, minor: 200 }] },
    },
  });
});

test.each([
  ["a byte order mark", `\ufeff${CLIENT}`],
  ["CRLF and no final newline", CLIENT.trimEnd().replaceAll("\n", "\r\n")],
  ["tabs", CLIENT.replaceAll("  ", "\t")],
  ["quoted numbers and booleans", CLIENT.replace(/= (\d+|true)/g, '= "$1"')],
  ["UTF-16", Buffer.from(`\ufeff${CLIENT}`, "utf16le")],
])("it means the same with %s", (_, content) => {
  expect(load(content)).toEqual(load(CLIENT));
});

test("JSON may give a block as an object or as a list", () => {
  const expected = load('client { meta { a = "b" } } plugin "raw_exec" { config { enabled = true } }');
  expect(load('{"client": {"meta": {"a": "b"}}, "plugin": {"raw_exec": {"config": {"enabled": true}}}}')).toEqual(
    expected,
  );
  expect(
    load('{"client": [{"meta": [{"a": "b"}]}], "plugin": [{"raw_exec": [{"config": [{"enabled": true}]}]}]}'),
  ).toEqual(expected);
});

test("paths load in the order given, and a folder's .hcl and .json files by name", () => {
  const server = (name: string) => `client { servers = ["${name}"] }`;
  const skipped = { ".#a.hcl": "?", "a.hcl~": "?", "notes.txt": "?", "sub.hcl/c.hcl": "?" };
  const directory = folder({
    ...skipped,
    "9.hcl": server("nine"),
    "10.json": '{"client": {"servers": ["ten"]}}',
    "z.conf": server("first"),
  });
  const { config } = loadAgentConfig([join(directory, "z.conf"), directory]);
  expect(config.client.servers).toEqual(["first:4647", "ten:4647", "nine:4647"]);
});

test("a later file overrides values, adds to maps and replaces a plugin's config", () => {
  const { config } = load(
    CLIENT,
    'datacenter = "two" client { meta { owner = "dev" } } plugin "exec" { config { default_pid_mode = "host" } }',
  );
  expect(config).toMatchObject({
    datacenter: "two",
    client: { meta: { "rack.row": "4", owner: "dev" } },
    rawExec: { enabled: true },
  });
  expect(config.exec).toEqual({ ...defaultAgentConfig.exec, defaultPidMode: "host" });
});

test("as in Nomad, a later false turns a plugin off but no other setting, and that gets a warning", () => {
  const { config, warnings } = load(CLIENT, 'tls { rpc = false } plugin "raw_exec" { config { enabled = false } }');
  expect([config.tls.rpc, config.rawExec.enabled]).toEqual([true, false]);
  expect(warnings).toEqual([expect.stringMatching(/1\.hcl:1:7: tls.rpc keeps its earlier value/)]);
});

test("the driver lists turn drivers off", () => {
  const { config } = load(CLIENT, 'client { options { "driver.allowlist" = "docker, exec" } }');
  expect([config.rawExec.enabled, config.exec.enabled]).toEqual([false, true]);
});

test("a Nomad setting that means nothing here gets a warning", () => {
  const { warnings } = load(
    'telemetry { a = 1 }\nports { serf = 1 }\nplugin "docker" { config { a = 1 } }\nclient { fingerprint "v" {} fingerprint "w" {} }',
  );
  expect(warnings.map((warning) => /:(\d):\d+: (.+) has no effect/.exec(warning)?.slice(1).join(" "))).toEqual([
    "1 telemetry",
    "2 ports.serf",
    "3 plugin.docker.config.a",
    '4 client.fingerprint "v", "w"',
  ]);
});

test.each([
  [
    "client {\n  cgroup_parnet = 1\n}",
    /:2:3: "cgroup_parnet" is not a setting of client. Did you mean "cgroup_parent"\?\n {2}2 \| {3}cgroup_parnet/,
  ],
  ["clinet {}", /Did you mean "client"/],
  ['plugin "raw_exec" { config { enable = true } }', /Did you mean "enabled"/],
  ["client = true", /client must be a block/],
  ["ports { http = 70000 }", /ports.http must be a whole number up to 65535/],
  ['client { servers = "a" }', /must be a list/],
  ['client { server_join { retry_join = ["provider=aws tag_key=a"] } }', /cloud provider/],
  ['client { reservable_cores = "3-1" }', /reservable_cores is wrong/],
  ["client { max_kill_timeout = 30 }", /duration such as "30s"/],
  ["client { min_dynamic_port = 40000 }", /:1:10: min_dynamic_port \(40000\) is above/],
  ['bind_addr = "{{ GetPublicIP }}"', /takes one address/],
  ["tls { http = true }", /needs cert_file and key_file/],
  ['plugin "exec" { config { denied_host_uids = "0" } }', /would allow what it forbids/],
  ['name = "a', /:1:8: This string has no closing quote/],
])("%j is refused with its place", (text, message) => {
  expect(() => load(text)).toThrow(message);
});

test("the problems of all files are reported together", () => {
  expect(() => loadAgentConfig([folder({ "a.hcl": "one = 1", "b.hcl": "two = 2" }), "/no/such.hcl"])).toThrow(
    /Cannot read \/no\/such.hcl: there is no such file.*"one".*"two"/s,
  );
});

test("the flag's data folder wins, and the introduction token comes from the environment or from there", () => {
  const dataDir = folder({ "client/intro_token.jwt": "from-file\n" });
  const paths = [folder({ "a.hcl": CLIENT })];
  expect(loadAgentConfig(paths, { dataDir, env: {} }).config).toMatchObject({
    dataDir,
    client: { introToken: "from-file" },
  });
  expect(loadAgentConfig(paths, { dataDir, env: { NOMAD_CLIENT_INTRO_TOKEN: "t" } }).config.client.introToken).toBe(
    "t",
  );
});

test("a damaged file gives a config or positioned errors", () => {
  const piece = fc.constantFrom("", ...'{}[]"=,\\\n#0', "<<E\n", "/*", " = {}", " = []", "__proto__");
  const property = fc.property(fc.noBias(fc.nat(CLIENT.length)), fc.nat(8), piece, (at, cut, inserted) => {
    try {
      expect(load(CLIENT.slice(0, at) + inserted + CLIENT.slice(at + cut)).config.http.port).toBeGreaterThan(0);
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      expect(error.diagnostics.filter(({ position }) => !position)).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test("the docker plugin is closed by default, and takes Nomad's settings and its older options", () => {
  expect(load("").config.docker).toMatchObject({
    allowVolumes: false,
    allowPrivileged: false,
    gc: { imageDelayMs: 180_000 },
  });
  const { config, warnings } = load(`plugin "docker" {
    config {
      endpoint         = "tcp://127.0.0.1:2376"
      allow_privileged = "true"
      allow_caps       = ["CAP_NET_RAW"]
      pids_limit       = "100"
      infra_image      = "pause"
      volumes { enabled = true }
      allowed_modes { pid = ["host"] }
      logging {
        type = "journald"
        config { tag = "x" }
      }
      gc {
        image = false
        dangling_containers { period = "1m" }
      }
    }
  }`);
  expect(config.docker).toMatchObject({
    ...{
      endpoint: "tcp://127.0.0.1:2376",
      allowPrivileged: true,
      allowCaps: ["net_raw"],
      pidsLimit: 100,
      allowVolumes: true,
    },
    ...{ allowedModes: { pid: ["host"] }, logType: "journald", logOptions: { tag: "x" } },
    gc: { images: false, containers: true, danglingPeriodMs: 60_000 },
  });
  expect(warnings).toEqual([expect.stringMatching(/infra_image has no effect/)]);
  const older = load(
    'client { options = { "docker.volumes.enabled" = true, "docker.caps.whitelist" = "CHOWN, KILL" } }',
  );
  expect(older.config.docker).toMatchObject({ allowVolumes: true, allowCaps: ["chown", "kill"] });
  expect(() => load('plugin "docker" { config { endpoint = "/run/docker.sock" } }')).toThrow(/must be like "unix:/);
});

test("Podman is on only where a file names its plugin, and the driver lists turn either engine off", () => {
  const enabled = (text) => ["docker", "podman"].map((name) => load(text).config[name].enabled);
  expect(enabled("")).toEqual([undefined, undefined]);
  expect(enabled('plugin "nomad-driver-podman" {}')).toEqual([undefined, true]);
  expect(enabled('plugin "podman" {}\nclient { options = { "driver.allowlist" = "exec" } }')).toEqual([false, false]);
  expect(enabled('client { options = { "driver.denylist" = "docker" } }')).toEqual([false, undefined]);
  const sockets = 'socket { name = "a", socket_path = "unix:///a" }\nsocket { socket_path = "unix:///b" }';
  expect(load(`plugin "podman" { config {\n${sockets}\n} }`).config.podman.endpoint).toBe("unix:///b");
});

test("the consul block wins over Consul's variables, and a block for another cluster is left out", () => {
  const env = { CONSUL_HTTP_ADDR: "https://consul.example:8501", CONSUL_HTTP_TOKEN: "t", CONSUL_HTTP_SSL_VERIFY: "0" };
  expect(loadAgentConfig([], { env }).config.consul).toMatchObject({
    address: "consul.example:8501",
    ssl: true,
    verifySsl: false,
    token: "t",
  });
  const text = `consul {
    address    = "{{ GetInterfaceIP \\"lo\\" }}:1"
    verify_ssl = true
    tags       = ["a"]
  }
  consul { name = "other", token = "u" }`;
  const { config, warnings } = loadAgentConfig([folder({ "a.hcl": text })], { env });
  expect(config.consul).toMatchObject({ address: "127.0.0.1:1", ssl: false, verifySsl: true, token: "t" });
  expect(warnings.join()).toMatch(/consul "other" has no effect.*consul.tags has no effect/);
  expect(load("consul { verify_ssl = false }").config.consul.verifySsl).toBe(false);
  expect(load("client { nomad_service_discovery = false }").config.client.nomadServiceDiscovery).toBe(false);
});
