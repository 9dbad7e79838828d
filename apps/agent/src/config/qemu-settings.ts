import { over } from "./over.ts";
import * as read from "./readers.ts";

export interface QemuConfig {
  readonly enabled: boolean;
  /** The agent's `PATH`, on which `qemu-system-*` is looked for. */
  readonly searchPath?: string | undefined;
  /** Folders that images may lie in, besides the allocation's. */
  readonly imagePaths: readonly string[];
  /** Both allow everything while they are empty. */
  readonly allowedArgs: readonly string[];
  readonly allowedEmulators: readonly string[];
}

export const defaultQemuConfig: QemuConfig = { enabled: false, imagePaths: [], allowedArgs: [], allowedEmulators: [] };

export const QEMU_READERS = {
  "plugin.qemu.config.enabled": read.bool,
  "plugin.qemu.config.image_paths": read.listOf(read.path),
  "plugin.qemu.config.args_allowlist": read.listOf(read.text),
  "plugin.qemu.config.emulators_allowlist": read.listOf(read.text),
} as const;

export const QEMU_IGNORED: readonly string[] = ["plugin.qemu.args"];

type QemuSettings = { [P in keyof typeof QEMU_READERS]?: ReturnType<(typeof QEMU_READERS)[P]> };

export function buildQemu(settings: QemuSettings, isOff: boolean, searchPath: string | undefined): QemuConfig {
  return over(defaultQemuConfig, {
    enabled: !isOff && settings["plugin.qemu.config.enabled"],
    searchPath,
    imagePaths: settings["plugin.qemu.config.image_paths"],
    allowedArgs: settings["plugin.qemu.config.args_allowlist"],
    allowedEmulators: settings["plugin.qemu.config.emulators_allowlist"],
  });
}
