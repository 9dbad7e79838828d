import type { ExecConfig } from "./agent-config.ts";
import { over } from "./over.ts";
import * as read from "./readers.ts";

export interface JavaConfig extends ExecConfig {
  /** The agent's `PATH`, on which `java` is looked for. */
  readonly searchPath?: string | undefined;
  /** Whether the node's start waits for `java -version`. */
  readonly isVersionAwaited?: boolean;
}

export const defaultJavaConfig: JavaConfig = {
  enabled: true,
  defaultPidMode: "private",
  defaultIpcMode: "private",
  allowDeviceRules: [],
};

export const JAVA_READERS = {
  "plugin.java.config.allow_caps": read.listOf(read.capability),
  "plugin.java.config.default_pid_mode": read.oneOf("private", "host"),
  "plugin.java.config.default_ipc_mode": read.oneOf("private", "host"),
  "plugin.java.config.allow_device_rules": read.listOf(read.deviceRule),
} as const;

export const JAVA_IGNORED: readonly string[] = ["plugin.java.args"];

type JavaSettings = { [P in keyof typeof JAVA_READERS]?: ReturnType<(typeof JAVA_READERS)[P]> };

export function buildJava(settings: JavaSettings, isOff: boolean, searchPath: string | undefined): JavaConfig {
  return over(defaultJavaConfig, {
    enabled: !isOff,
    searchPath,
    allowCaps: settings["plugin.java.config.allow_caps"],
    defaultPidMode: settings["plugin.java.config.default_pid_mode"],
    defaultIpcMode: settings["plugin.java.config.default_ipc_mode"],
    allowDeviceRules: settings["plugin.java.config.allow_device_rules"],
  });
}
