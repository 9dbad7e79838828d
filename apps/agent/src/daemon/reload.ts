import { isDeepStrictEqual } from "node:util";
import type { AgentConfig, TlsConfig } from "../config/agent-config.ts";
import { reloadTls } from "../config/tls-reload.ts";
import type { AgentLog } from "../util/log.ts";
import { type AgentFlags, readSettings } from "./settings.ts";
import { checkCertificates } from "./validate.ts";

/** Reads the config again, and takes up its log level and its certificates. If either is wrong, neither changes. */
export function reload(started: AgentConfig, flags: AgentFlags, log: AgentLog): void {
  try {
    const { config, warnings } = readSettings(flags);
    const { caFile, certFile, keyFile } = config.tls;
    const isSwitched = config.tls.http !== started.tls.http || config.tls.rpc !== started.tls.rpc;
    const tls: TlsConfig = isSwitched ? started.tls : { ...started.tls, caFile, certFile, keyFile };
    checkCertificates({ ...started, tls });
    reloadTls(started.tls, tls);
    log.setLevel(config.logLevel);
    for (const warning of warnings) log.warn(warning);
    const waiting = differences({ ...started, tls, logLevel: config.logLevel }, config);
    if (waiting.length > 0)
      log.warn("these settings change only when the agent restarts, which its tasks survive", {
        settings: waiting.join(","),
      });
    log.info("reloaded the configuration", { log_level: config.logLevel });
  } catch (error) {
    log.error("cannot reload the configuration, so the old one stays", { error });
  }
}

function differences(old: object, next: object): string[] {
  const [before, after] = [new Map(Object.entries(old)), new Map(Object.entries(next))];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((key) => {
    const [was, is] = [before.get(key), after.get(key)];
    const name = key.replace(/(?<=[a-z])[A-Z]/g, "_$&").toLowerCase();
    if (was?.constructor !== Object || is?.constructor !== Object) return isDeepStrictEqual(was, is) ? [] : name;
    return differences(was, is).map((inner) => `${name}.${inner}`);
  });
}
