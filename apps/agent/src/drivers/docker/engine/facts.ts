import type { Dialect, Engine } from "./engine.ts";

/** What `/info` says of an engine. */
export interface EngineFacts extends Dialect {
  readonly ServerVersion: string;
  readonly OSType: string;
  readonly CgroupDriver: string;
  readonly DefaultRuntime?: string;
  readonly Runtimes?: Readonly<Record<string, unknown>> | null;
  readonly SecurityOptions?: readonly string[] | null;
}

/** Docker 23, which takes the name of any containerd shim as a runtime. */
const SHIM_NAMES_MINOR = 42;

export async function askFacts(engine: Engine, signal?: AbortSignal): Promise<EngineFacts> {
  const info = await engine.call<EngineFacts>("GET", "/info", { what: "describe the engine", signal });
  const { ServerVersion, OSType, CgroupDriver, DefaultRuntime, Runtimes, SecurityOptions } = info;
  return {
    ...(await engine.dialect()),
    ServerVersion,
    OSType,
    CgroupDriver,
    DefaultRuntime,
    Runtimes,
    SecurityOptions,
  };
}

/** Why the engine will not put a container in a cgroup of ours, if it will not. */
export function whyOutside(facts: EngineFacts, runtime = facts.DefaultRuntime): string | undefined {
  if (facts.SecurityOptions?.includes("name=rootless")) return "the engine is rootless";
  if (facts.CgroupDriver === "cgroupfs") return undefined;
  if (facts.CgroupDriver !== "systemd") return `the engine's cgroup driver is ${JSON.stringify(facts.CgroupDriver)}`;
  if (facts.isPodman) return "Podman's cgroup_manager is systemd";
  if (facts.minor < SHIM_NAMES_MINOR) return "Docker is older than 23 and its cgroup driver is systemd";
  return runtime === "runc" ? undefined : `Docker's cgroup driver is systemd and the runtime is ${runtime}`;
}
