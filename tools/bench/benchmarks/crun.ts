import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { launch } from "@cgwarden/launcher";
import { tempDir } from "@cgwarden/vm/host";

export const BUSYBOX = "/usr/bin/busybox";
export const MEMORY_BYTES = 64 * 2 ** 20;
export const MOST_PIDS = 64;
export const NOBODY = { uid: 65534, gid: 65534 };
/** The `exec` driver's defaults. */
export const READ_ONLY = ["/bin", "/etc", "/lib", "/lib32", "/lib64", "/sbin", "/usr"].filter((path) =>
  existsSync(path),
);
export const CAPABILITIES = `audit_write chown dac_override fowner fsetid kill mknod net_bind_service setfcap setgid
  setpcap setuid sys_chroot`.split(/\s+/);

export const OPEN_FILES = 256;
export const DENIED_CALLS = "ptrace mount unshare setns bpf keyctl io_uring_setup perf_event_open".split(" ");

const resources = { memory: { limit: MEMORY_BYTES }, cpu: { shares: 512 }, pids: { limit: MOST_PIDS } };

/** The least that crun can do: limits, and the one namespace that it needs to have a root. */
export function plainBundle(args: readonly string[]): string {
  return bundle({
    process: { args, cwd: "/", user: { uid: 0, gid: 0 } },
    mounts: [
      { type: "proc", source: "proc", destination: "/proc" },
      { type: "bind", source: "/usr", destination: "/usr", options: ["bind"] },
    ],
    linux: { namespaces: [{ type: "mount" }], resources },
  });
}

/** What the `exec` driver gives a task. `writable` maps a path inside to a folder of the host. A sandbox has
 * also network and UTS namespaces, an rlimit and a seccomp filter; crun has no init to add. */
export function isolatedBundle(
  args: readonly string[],
  writable: Readonly<Record<string, string>>,
  isSandbox = false,
): string {
  const held = CAPABILITIES.map((name) => `CAP_${name.toUpperCase()}`);
  const capabilities = { bounding: held, effective: held, inheritable: held, permitted: held, ambient: held };
  const filesystem = (type: string, destination: string, ...options: string[]): object => ({
    type,
    source: type,
    destination,
    options,
  });
  const bind = (source: string, destination: string, mode: string): object => ({
    type: "bind",
    source,
    destination,
    options: ["rbind", mode],
  });
  return bundle({
    process: {
      args,
      cwd: "/",
      user: NOBODY,
      capabilities,
      noNewPrivileges: true,
      rlimits: isSandbox ? [{ type: "RLIMIT_NOFILE", soft: OPEN_FILES, hard: OPEN_FILES }] : [],
    },
    ...(isSandbox && { hostname: "sandbox" }),
    mounts: [
      filesystem("proc", "/proc"),
      filesystem("sysfs", "/sys", "ro"),
      filesystem("tmpfs", "/dev", "mode=755"),
      filesystem("devpts", "/dev/pts", "newinstance", "ptmxmode=0666"),
      ...READ_ONLY.map((path) => bind(path, path, "ro")),
      ...Object.entries(writable).map(([inside, source]) => bind(source, inside, "rw")),
    ],
    linux: {
      namespaces: ["mount", "pid", "ipc", ...(isSandbox ? ["network", "uts"] : [])].map((type) => ({ type })),
      ...(isSandbox && {
        seccomp: { defaultAction: "SCMP_ACT_ALLOW", syscalls: [{ names: DENIED_CALLS, action: "SCMP_ACT_ERRNO" }] },
      }),
      // crun adds the default devices itself.
      resources: { ...resources, devices: [{ allow: false, access: "rwm" }] },
      maskedPaths: ["/proc/kcore", "/sys/firmware"],
      readonlyPaths: ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"],
    },
  });
}

function bundle(config: object): string {
  const folder = tempDir();
  mkdirSync(`${folder}/root/dev`, { recursive: true });
  writeFileSync(`${folder}/config.json`, JSON.stringify({ ociVersion: "1.0.2", root: { path: "root" }, ...config }));
  return folder;
}

let containers = 0;

/** Started by our launcher, so that crun is not charged for a fork of Node. */
export async function crunRun(folder: string): Promise<void> {
  const argv = ["/usr/bin/crun", "--cgroup-manager=cgroupfs", "run", "--bundle", folder, `bench-${++containers}`];
  const exit = await (await launch(argv, { env: {} })).exited;
  if (exit.code !== 0) throw new Error(`crun ended with ${JSON.stringify(exit)}`);
}
