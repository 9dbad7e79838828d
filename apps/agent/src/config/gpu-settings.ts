import { over } from "./over.ts";
import * as read from "./readers.ts";

export interface GpuConfig {
  readonly enabled: boolean;
  readonly ignoredIds: readonly string[];
  /** The agent's `PATH`, on which `nvidia-smi` is looked for. */
  readonly searchPath?: string | undefined;
}

export const defaultGpuConfig: GpuConfig = { enabled: false, ignoredIds: [] };

export const GPU_READERS = {
  "plugin.nomad-device-nvidia.config.enabled": read.bool,
  "plugin.nomad-device-nvidia.config.ignored_gpu_ids": read.listOf(read.text),
} as const;

export const GPU_IGNORED: readonly string[] = [
  "plugin.nomad-device-nvidia.args",
  "plugin.nomad-device-nvidia.config.fingerprint_period",
];

type GpuSettings = { [P in keyof typeof GPU_READERS]?: ReturnType<(typeof GPU_READERS)[P]> };

export function buildGpus(settings: GpuSettings, searchPath: string | undefined): GpuConfig {
  return over(defaultGpuConfig, {
    enabled: settings["plugin.nomad-device-nvidia.config.enabled"],
    ignoredIds: settings["plugin.nomad-device-nvidia.config.ignored_gpu_ids"],
    searchPath,
  });
}
