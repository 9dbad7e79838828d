import { acceptJob, parseJob } from "@cgwarden/jobspec";
import { expect, test } from "vitest";
import { defaultAgentConfig } from "../../config/agent-config.ts";
import { docker, podman } from "./entries.ts";
import { portBindings } from "./spec/ports.ts";
import { engineResources } from "./spec/resources.ts";

const entries = { docker, podman };
const features = {
  drivers: ["docker", "podman"],
  blocks: [],
  checkConfig: (task) => entries[task.Driver].readConfig(task),
};

function taskOf(driver, settings, body = "") {
  const config = `config {\n${/^image /m.test(settings) ? "" : 'image = "a"\n'}${settings}\n}`;
  const text = `job "j" {\ngroup "g" {\ntask "t" {\ndriver = "${driver}"\n${config}\n${body}\n}\n}\n}`;
  return acceptJob(parseJob(text), { features }).TaskGroups[0].Tasks[0];
}

const read = (driver, settings) => entries[driver].readConfig(taskOf(driver, settings));

function refusals(settings, plugin = {}, body = "") {
  const task = taskOf("docker", settings, body);
  return docker.refusals(task, docker.readConfig(task), {
    config: { docker: { ...defaultAgentConfig.docker, ...plugin } },
  });
}

test.for([
  ["docker", 'image = ""', /image is required/],
  ["docker", 'image = "../../containers/x"', /image must be a name such as/],
  ["docker", 'image = "a?force=1"', /image must be a name such as/],
  ["docker", 'isolation = "hyperv"', /isolation is for Windows/],
  ["docker", 'tmpfs = ["/a"]', /the config of docker has no "tmpfs"/],
  ["docker", 'image_pull_timeout = "5"', /image_pull_timeout must be a duration/],
  ["docker", 'volumes = ["/a"]', /volumes takes "source:target"/],
  ["docker", 'dns_servers = ["dns.test"]', /dns_servers takes IP addresses/],
  ["docker", 'ulimit { nofile = "lots" }', /nofile must be a number or "soft:hard"/],
  ["docker", "port_map { http = 0 }", /http must be a whole number from 1 to 65535/],
  ["docker", 'mount {\ntype = "nfs"\ntarget = "/a"\n}', /type must be bind, volume or tmpfs/],
  ["docker", 'mount {\ntarget = "/a"\ntmpfs_options {}\n}', /tmpfs_options is only for a mount of type "tmpfs"/],
  ["docker", 'auth { pasword = "x" }', /auth has no "pasword". Did you mean "password"/],
  ["docker", "logging {}\nlogging {}", /logging may be given only once/],
  ["docker", 'devices = [{ container_path = "/a" }]', /devices needs the device's path on the host/],
  ["docker", 'device_rules = ["deny c 1:3 r"]', /device_rules/],
  ["docker", 'cpuset_cpus = "all"', /cpuset_cpus must be a list/],
  ["podman", 'init_path = "/a"', /init_path is not supported/],
  ["podman", 'static_ips = ["10.0.0.1"]', /static_ips is not supported/],
  ["podman", 'socket = "app"', /socket can only be "default"/],
  ["podman", "auth { tls_verify = false }", /tls_verify cannot be false/],
  ["podman", 'image = "oci-archive:/a.tar"', /image cannot be an archive/],
  ["podman", 'memory_swap = "1 gigabyte"', /memory_swap must be a size/],
])("%s refuses %s by name", ([driver, settings, message]) => {
  expect(() => taskOf(driver, settings)).toThrow(message);
});

test("numbers and booleans may be quoted, and a map may be a block, an object or a list", () => {
  const clean = read("docker", "shm_size = 1024\nprivileged = true\nport_map {\nhttp = 80\n}\nlabels {\na = 1\n}");
  expect(
    read("docker", 'shm_size = "1024"\nprivileged = "true"\nport_map = { http = "80" }\nlabels = [{ a = "1" }]'),
  ).toEqual(clean);
  expect(clean).toMatchObject({ portMap: { http: 80 }, labels: { a: "1" }, host: { ShmSize: 1024 } });
});

test("a reference passes until it is filled in, and is judged then", () => {
  const task = taskOf("docker", 'image = "${meta.image}"\nvolumes = ["${meta.volume}"]\ndns_servers = ["${meta.dns}"]');
  const values = { "${meta.image}": "a:1", "${meta.volume}": "/a:/b:ro", "${meta.dns}": "10.0.0.1" };
  expect(docker.readConfig(task, (name) => values[name]).volumes).toEqual([
    { source: "/a", target: "/b", options: ["ro"] },
  ]);
  expect(() => docker.readConfig(task, (name) => name)).toThrow(/image must be a name/);
});

test("podman's own keys become the engine's", () => {
  const config = read(
    "podman",
    'entrypoint = "a b"\narch = "arm"\nvariant = "v7"\nmemory_swap = "-1"\nmemory_swappiness = 5',
  );
  expect(config).toMatchObject({
    container: { Entrypoint: ["a b"] },
    image: { platform: "linux/arm/v7" },
    memoryAndSwapMB: -1,
    host: { MemorySwappiness: 5 },
  });
});

test.for([
  ["privileged = true", /allow_privileged = true/, { allowPrivileged: true }],
  ['cap_add = ["NET_RAW"]', /capability net_raw needs to be in allow_caps/, { allowCaps: ["all"] }],
  ['cap_add = ["ALL"]', /capability all/, { allowCaps: ["all"] }],
  ['runtime = "runsc"', /allow_runtimes/, { allowRuntimes: ["runsc"] }],
  ['pid_mode = "host"', /allowed_modes { pid }/, { allowedModes: { pid: ["host"] } }],
  ['ipc_mode = "container:db"', /allowed_modes { ipc }/, { allowedModes: { ipc: ["container:*"] } }],
  ['volumes = ["/etc:/a"]', /"\/etc" is outside the allocation's folder/, { allowVolumes: true }],
  ['volumes = ["local/../../..:/a"]', /is outside/, { allowVolumes: true }],
  ['volume_driver = "nfs"', /volume_driver needs volumes/, { allowVolumes: true }],
  ['mount {\nsource = "v"\ntarget = "/a"\n}', /the volume "v" needs volumes/, { allowVolumes: true }],
])("%s is closed until the operator opens it", ([settings, message, plugin]) => {
  expect([refusals(settings), refusals(settings, plugin)]).toEqual([[expect.stringMatching(message)], []]);
});

test("what stays within the allocation is open, and limits must agree", () => {
  expect(refusals('volumes = ["local/a:/a", "../alloc:/b"]\nipc_mode = "private"\ncap_add = ["chown"]')).toEqual([]);
  expect(refusals("pids_limit = 11", { pidsLimit: 10 })).toEqual([
    expect.stringMatching(/above the docker plugin's pids_limit of 10/),
  ]);
  expect(refusals('cpuset_cpus = "0"', {}, "resources { cores = 1 }")).toEqual([
    "cpuset_cpus cannot be combined with cores",
  ]);
  expect(refusals("", { enabled: false })).toEqual([expect.stringMatching(/docker driver is off/)]);
});

test("a port that no network block has is named", () => {
  const placed = { allocation: { AllocatedResources: { Shared: {} } }, resources: {} };
  expect(() => portBindings(read("docker", 'ports = ["http"]'), placed)).toThrow(/ports names "http"/);
  expect(() => portBindings(read("docker", "port_map { http = 80 }"), placed)).toThrow(
    /port_map needs a network block/,
  );
});

test("the container's own cgroup gets no quota on v1, and its cores only when it is outside ours", () => {
  const limits = { cpu: { weight: 50, quota: 0.5 }, memory: { maxBytes: 100, swapBytes: 20 } };
  const seen = ["inside-v2", "inside-v1", "outside"].map((where) => engineResources(limits, where, "2-3").live);
  expect(seen.map(({ CpuQuota, CpusetCpus, MemorySwap }) => [CpuQuota, CpusetCpus, MemorySwap])).toEqual([
    [50_000, "", 120],
    [0, "", 120],
    [50_000, "2-3", 120],
  ]);
});
