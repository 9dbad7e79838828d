import type { EngineConfig } from "../../../config/engine-config.ts";
import { messageOf } from "../../../model/errors.ts";
import type { DriverStatus } from "../../../model/local-node.ts";
import type { EngineName } from "../config/container-config.ts";
import { Engine, isMissing } from "./engine.ts";
import { askFacts, whyOutside } from "./facts.ts";

const PROBE_TIMEOUT_MS = 30_000;

/** An engine that was healthy gets only a ping, since describing itself makes it run several programs. */
export async function probeEngine(
  name: EngineName,
  plugin: EngineConfig,
  last: DriverStatus | undefined,
  closed: AbortSignal | undefined,
): Promise<DriverStatus> {
  const over = new AbortController();
  const end = (): void => over.abort(new Error(`${name} gave no answer in ${PROBE_TIMEOUT_MS / 1000}s`));
  const timer = setTimeout(end, PROBE_TIMEOUT_MS);
  closed?.addEventListener("abort", end);
  const engine = new Engine(name, plugin, over.signal);
  try {
    await engine.dialect();
    if (last?.healthy) return last;
    const [facts, bridgeIp] = await Promise.all([askFacts(engine), findBridgeAddress(engine)]);
    if (facts.OSType !== "linux") return { healthy: false, description: `it runs ${facts.OSType} containers` };
    const attributes = {
      version: facts.ServerVersion,
      os_type: facts.OSType,
      runtimes: Object.keys(facts.Runtimes ?? {})
        .sort()
        .join(","),
      bridge_ip: bridgeIp,
      "privileged.enabled": plugin.allowPrivileged && "true",
      "volumes.enabled": plugin.allowVolumes && "true",
      "pids.limit": plugin.pidsLimit?.toString(),
      cgroups: whyOutside(facts) ? "engine" : "cgwarden",
    };
    const given = Object.entries(attributes).flatMap(([key, value]) => (value ? [[key, value]] : []));
    return { healthy: true, description: "Healthy", attributes: Object.fromEntries(given) };
  } catch (error) {
    return { healthy: false, description: messageOf(error) };
  } finally {
    clearTimeout(timer);
    closed?.removeEventListener("abort", end);
  }
}

async function findBridgeAddress(engine: Engine): Promise<string | undefined> {
  type Network = { IPAM?: { Config?: { Gateway?: string }[] | null } };
  try {
    return (await engine.call<Network>("GET", "/networks/bridge", { what: "describe the bridge" })).IPAM?.Config?.[0]
      ?.Gateway;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
