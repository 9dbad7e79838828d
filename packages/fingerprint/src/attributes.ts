import { constants } from "node:os";
import { formatCpuSet } from "@cgwarden/core";
import type { Core, CpuTopology } from "./cpu.ts";
import type { Fingerprint } from "./fingerprint.ts";
import { ancestorsOf, isWithin } from "./paths.ts";

/** What an agent's configuration changes about the CPU attributes. */
export interface CpuOverrides {
  /** In place of the sum of the cores' speeds. */
  readonly totalMhz?: number | undefined;
  /** Kept for the host, and so not usable by tasks. */
  readonly reservedMhz?: number | undefined;
  /** How many cores tasks may reserve. By default, all where there is a cpuset controller. */
  readonly reservableCores?: number | undefined;
}

type Attributes = Record<string, string | number | null | undefined>;

/** Nomad names architectures as Go does. */
const GO_ARCHITECTURES: readonly (readonly [RegExp, string])[] = [
  [/^x86_64$/, "amd64"],
  [/^aarch64$/, "arm64"],
  [/^i[3-6]86$/, "386"],
  [/^armv\d/, "arm"],
  [/^loongarch64$/, "loong64"],
];

/** Nomad's node attributes, under both their old and their new names. What is unknown is left out. */
export function nodeAttributes(host: Fingerprint, overrides: CpuOverrides = {}): Record<string, string> {
  const { cpu, kernel, version } = host;
  const totalMhz = overrides.totalMhz || cpu.totalMhz;
  const attributes: Attributes = {
    "cpu.arch": GO_ARCHITECTURES.find(([pattern]) => pattern.test(kernel.arch))?.[1] ?? kernel.arch,
    "cpu.modelname": cpu.model,
    "cpu.numcores": cpu.cores.length,
    "cpu.reservablecores":
      overrides.reservableCores ?? (host.usableControllers.includes("cpuset") ? cpu.cores.length : 0),
    "cpu.totalcompute": totalMhz,
    "cpu.usablecompute": Math.max(0, totalMhz - (overrides.reservedMhz ?? 0)),
    ...speedAttributes(cpu.cores),
    ...numaAttributes(cpu),
    "kernel.arch": kernel.arch,
    "kernel.name": kernel.name,
    "kernel.version": kernel.version,
    "memory.totalbytes": host.memory.totalBytes,
    "os.cgroups.version": version,
    "os.name": host.os.name,
    "os.signals": Object.keys(constants.signals).sort().join(","),
    "os.version": host.os.version,
    "unique.cgroup.mountpoint": version === 2 ? host.unified : commonDirectory(Object.values(host.controllers)),
    "unique.cgroup.version": version && `v${version}`,
    "unique.hostname": host.hostname,
  };
  const known = Object.entries(attributes).filter(([, value]) => value !== null && value !== undefined);
  return Object.fromEntries(known.sort(([a], [b]) => (a < b ? -1 : 1)).map(([name, value]) => [name, `${value}`]));
}

/** Favoured cores of one kind differ by a few percent; efficiency cores are slower than that. */
const EFFICIENCY_BELOW = 0.9;

function speedAttributes(cores: readonly Core[]): Attributes {
  const fastest = Math.max(...cores.map(({ mhz }) => mhz));
  const efficient = cores.filter(({ mhz }) => mhz < fastest * EFFICIENCY_BELOW);
  if (efficient.length === 0) return { "cpu.frequency": fastest };
  return {
    "cpu.frequency": fastest,
    "cpu.frequency.efficiency": efficient[0]?.mhz,
    "cpu.frequency.performance": fastest,
    "cpu.numcores.efficiency": efficient.length,
    "cpu.numcores.performance": cores.length - efficient.length,
  };
}

function numaAttributes({ cores }: CpuTopology): Attributes {
  const nodes = [...new Set(cores.map(({ numaNode }) => numaNode))];
  const coresOf = (node: number): string =>
    formatCpuSet(cores.filter((core) => core.numaNode === node).map(({ id }) => id));
  return {
    "numa.node.count": nodes.length,
    ...Object.fromEntries(nodes.map((node) => [`numa.node${node}.cores`, coresOf(node)])),
  };
}

function commonDirectory(paths: readonly string[]): string | undefined {
  const [first] = paths;
  return first && [first, ...ancestorsOf(first)].find((directory) => paths.every((path) => isWithin(path, directory)));
}
