import { hostname, machine, release, totalmem, type } from "node:os";
import { type HostFiles, readText } from "./files.ts";

export interface MemoryInfo {
  readonly totalBytes: number;
  readonly swapBytes: number | null;
}

export interface SystemInfo {
  readonly hostname: string;
  readonly kernel: { readonly name: string; readonly version: string; readonly arch: string };
  /** The distribution, named as Nomad names it. */
  readonly os: { readonly name: string; readonly version: string | null };
}

/** Where Nomad's name for a distribution is not its `ID`. */
const OS_NAMES = new Map([
  ["rhel", "redhat"],
  ["amzn", "amazon"],
  ["ol", "oracle"],
]);

export function readMemory(files: HostFiles): MemoryInfo {
  const meminfo = readText(files, "/proc/meminfo") ?? "";
  const bytes = (key: string): number | undefined => {
    const kibibytes = new RegExp(`^${key}:\\s*(\\d+) kB`, "m").exec(meminfo)?.[1];
    return kibibytes === undefined ? undefined : Number(kibibytes) * 1024;
  };
  return { totalBytes: bytes("MemTotal") ?? totalmem(), swapBytes: bytes("SwapTotal") ?? null };
}

export function readSystem(files: HostFiles): SystemInfo {
  const setting = (name: string): string | undefined => readText(files, `/proc/sys/kernel/${name}`);
  const kernel = {
    name: (setting("ostype") ?? type()).toLowerCase(),
    version: setting("osrelease") ?? release(),
    arch: setting("arch") ?? machine(),
  };
  return { hostname: setting("hostname") ?? hostname(), kernel, os: readDistribution(files, kernel.name) };
}

function readDistribution(files: HostFiles, kernelName: string): SystemInfo["os"] {
  const text = readText(files, "/etc/os-release") ?? readText(files, "/usr/lib/os-release") ?? "";
  const field = (key: string): string | undefined => new RegExp(`^${key}=["']?([^"'\\s]+)`, "m").exec(text)?.[1];
  const id = field("ID") ?? kernelName;
  // Debian's VERSION_ID lacks the point release, which Nomad reports.
  const pointRelease = id === "debian" ? readText(files, "/etc/debian_version") : undefined;
  return { name: OS_NAMES.get(id) ?? id, version: pointRelease ?? field("VERSION_ID") ?? null };
}
