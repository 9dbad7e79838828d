import { type DriverConfig, readDriverConfig } from "@cgwarden/jobspec";
import type { ExecConfig } from "../../config/agent-config.ts";
import type { DriverStatus } from "../../model/local-node.ts";
import type { DriverEntry } from "../../ports/driver.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import { namesCgroup, overrideRefusals } from "./cgroup-override.ts";
import { loadProcessDriver } from "./driver.ts";
import { execRefusals } from "./exec-refusals.ts";

/** The keeper may hold exits of any of these drivers that no record names, so it is asked at every start. */
export const SHARED = { load: loadProcessDriver, loadsAtStart: () => true } as const;

const NO_MOUNTS =
  "the raw_exec driver does not support host volumes, as its tasks see the host's files. Use the volume's own path, or the exec driver";

export const rawExec: DriverEntry<DriverConfig> = {
  ...SHARED,
  name: "raw_exec",
  capabilities: { filesystem: "host" },
  probe: async (context) => statusOf(rawExecProblem(context), context),
  skipsCgroups: ({ config }, task) => config.rawExec.noCgroups || namesCgroup(task),
  blocks: ["config.cgroup_v1_override", "config.cgroup_v2_override", "config.denied_envvars"],
  readConfig: readDriverConfig,
  refusals: (task, config, context) =>
    rawExecProblem(context)
      ? ['the raw_exec driver is off; set plugin "raw_exec" { config { enabled = true } }']
      : [...overrideRefusals(task, config, context), ...(task.VolumeMounts?.length ? [NO_MOUNTS] : [])],
};

export const exec: DriverEntry<DriverConfig> = {
  ...SHARED,
  name: "exec",
  capabilities: { filesystem: "chroot", defaultUser: "nobody" },
  probe: async (context) => statusOf(isolationProblem(context.config.exec, context), context),
  readConfig: (task, fill) => ({ deviceRules: [], ...readDriverConfig(task, fill) }),
  refusals: (task, config, context) =>
    isolationProblem(context.config.exec, context)
      ? ["the exec driver is off on this node; it needs root, and must not be denylisted"]
      : execRefusals(task, config, context.config.exec),
};

function rawExecProblem({ config, dev }: FeatureContext): string | undefined {
  return (config.rawExec.enabled ?? dev) ? undefined : "disabled";
}

export function isolationProblem({ enabled }: ExecConfig, { isRoot }: FeatureContext): string | undefined {
  if (!enabled) return "disabled";
  return isRoot ? undefined : "Driver must run as root";
}

export function statusOf(problem: string | undefined, { host: { stall } }: FeatureContext): DriverStatus {
  if (!problem && stall?.problem)
    return { healthy: false, description: stall.problem, detected: true, mayRecover: true };
  return { healthy: problem === undefined, description: problem ?? "Healthy" };
}
