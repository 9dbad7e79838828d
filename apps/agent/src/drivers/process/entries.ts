import { type DriverConfig, readDriverConfig } from "@cgwarden/jobspec";
import type { DriverStatus } from "../../model/local-node.ts";
import type { DriverEntry } from "../../ports/driver.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import { namesCgroup, overrideRefusals } from "./cgroup-override.ts";
import { loadProcessDriver } from "./driver.ts";
import { execRefusals } from "./exec-refusals.ts";

/** The keeper may hold exits of either driver that no record names, so it is asked at every start. */
const SHARED = { load: loadProcessDriver, loadsAtStart: () => true } as const;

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
      : overrideRefusals(task, config, context),
};

export const exec: DriverEntry<DriverConfig> = {
  ...SHARED,
  name: "exec",
  capabilities: { filesystem: "chroot", defaultUser: "nobody" },
  probe: async (context) => statusOf(execProblem(context), context),
  readConfig: (task, fill) => ({ deviceRules: [], ...readDriverConfig(task, fill) }),
  refusals: (_task, config, context) =>
    execProblem(context)
      ? ["the exec driver is off on this node; it needs root, and must not be denylisted"]
      : execRefusals(config, context.config),
};

function rawExecProblem({ config, dev }: FeatureContext): string | undefined {
  return (config.rawExec.enabled ?? dev) ? undefined : "disabled";
}

function execProblem({ config, isRoot }: FeatureContext): string | undefined {
  if (!config.exec.enabled) return "disabled";
  return isRoot ? undefined : "Driver must run as root";
}

function statusOf(problem: string | undefined, { host: { stall } }: FeatureContext): DriverStatus {
  if (!problem && stall?.problem)
    return { healthy: false, description: stall.problem, detected: true, mayRecover: true };
  return { healthy: problem === undefined, description: problem ?? "Healthy" };
}
