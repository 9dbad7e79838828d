// sudo node sandbox.mjs COMMAND...   Runs a command with no network, no home, little memory and ten seconds.
// `await using` needs Node 24.
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { DEFAULT_DEVICE_RULES, openCgroups } from "@cgwarden/cgroups";
import { launch } from "@cgwarden/launcher";

const MiB = 2 ** 20;

await using cgroups = await openCgroups({ parent: "sandbox.slice" });
await using cgroup = await cgroups.create(`run-${process.pid}`, {
  cpu: { quota: 1 },
  memory: { maxBytes: 128 * MiB, swapBytes: 0 },
  pids: { max: 64 },
  devices: DEFAULT_DEVICE_RULES,
});

const child = await launch(process.argv.slice(2), {
  cgroup,
  user: "nobody",
  env: { PATH: "/usr/bin:/bin" },
  stdio: "inherit",
  namespaces: ["pid", "ipc", "network", "uts"],
  hostname: "sandbox",
  init: true,
  root: { binds: ["/usr", "/bin", "/lib", "/lib64", "/etc"].filter(existsSync).map((source) => ({ source })) },
  capabilities: [],
  rlimits: { nofile: { soft: 256, hard: 256 }, core: { soft: 0, hard: 0 } },
  seccomp: { deny: ["ptrace", "mount", "unshare", "setns", "bpf", "keyctl", "io_uring_setup", "perf_event_open"] },
  timeout: 10_000,
  killSignal: "SIGKILL",
});

const { code, signal } = await child.exited;
const { cpu, memory } = await cgroup.stats();
const how = signal
  ? `by ${Object.keys(constants.signals).find((name) => constants.signals[name] === signal)}`
  : `with ${code}`;
const megabytes = Math.ceil((memory.peakBytes ?? memory.usageBytes) / MiB);
console.error(`ended ${how} after ${(cpu.usageMicros / 1e6).toFixed(2)} s of CPU, with at most ${megabytes} MiB`);
process.exitCode = code ?? 128 + signal;
