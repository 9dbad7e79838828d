import { type DeviceRule, formatDeviceRule, type Limits, type UnsupportedLimit } from "@cgwarden/core";
import { namedLimits } from "@cgwarden/core/internal";
import {
  type DriverConfig,
  findUnsupported,
  type Job,
  readDriverConfig,
  type Task,
  type TaskGroup,
} from "@cgwarden/jobspec";
import { messageOf } from "../model/errors.ts";
import { requestedResources } from "../model/placed-task.ts";
import { findDisk } from "./cgroup/disks.ts";
import { taskLimits } from "./cgroup/task-limits.ts";
import type { RunnerOptions } from "./options.ts";
import { describeUnenforced } from "./state/task-events.ts";
import { forbiddenCapabilities } from "./task/isolation.ts";

type Settings = Pick<RunnerOptions, "config" | "enforcement" | "mhzPerCore">;

/** Why this node cannot run `group` as written, all at once. */
export function groupRefusals(settings: Settings, job: Job, group: TaskGroup): string[] {
  const missingFeatures = findUnsupported(job, { group }).map(({ message }) => message);
  if (missingFeatures.length > 0) return missingFeatures;
  return group.Tasks.flatMap((task) =>
    taskRefusals(settings, task).map((reason) => `task ${JSON.stringify(task.Name)}: ${reason}`),
  );
}

export function usesCgroup({ config }: Settings, task: Task): boolean {
  return !(task.Driver === "raw_exec" && config.rawExec.noCgroups);
}

/** The limits that would go unenforced without the operator having turned cgroups off. */
export function unenforceable(settings: Settings, task: Task, limits: Limits): UnsupportedLimit[] {
  const { cgroups, unavailable } = settings.enforcement;
  if (!usesCgroup(settings, task)) return [];
  if (cgroups) return cgroups.unsupported(limits);
  return unavailable === undefined ? [] : namedLimits(limits).map((limit) => ({ limit, reason: unavailable }));
}

function taskRefusals(settings: Settings, task: Task): string[] {
  try {
    const config = readDriverConfig(task);
    const driver = config.driver === "exec" ? execRefusals(settings, task, config) : rawExecRefusals(settings);
    return [...driver, ...limitRefusals(settings, task, config)];
  } catch (error) {
    return [messageOf(error)];
  }
}

function rawExecRefusals({ config }: Settings): string[] {
  return config.rawExec.enabled
    ? []
    : ['the raw_exec driver is off; set plugin "raw_exec" { config { enabled = true } }'];
}

function execRefusals({ config: agent }: Settings, task: Task, config: DriverConfig): string[] {
  if (!agent.exec.enabled) return ["the exec driver is off on this node; it needs root, and must not be denylisted"];
  const forbiddenDevices = (config.deviceRules ?? []).filter(
    (rule) => rule.allow && !agent.exec.allowDeviceRules.some((allowed) => covers(allowed, rule)),
  );
  const deniedUser = (agent.client.userDenylist ?? ["root"]).includes(task.User === "0" ? "root" : task.User);
  return [
    ...(deniedUser ? [`user ${JSON.stringify(task.User)} is in the client option user.denylist`] : []),
    ...forbiddenCapabilities(config, agent.exec).map(
      (name) => `capability ${name} is not in the exec plugin's allow_caps`,
    ),
    ...forbiddenDevices.map(
      (rule) => `device rule "${formatDeviceRule(rule)}" is not in the exec plugin's allow_device_rules`,
    ),
  ];
}

function covers(allowed: DeviceRule, rule: DeviceRule): boolean {
  return (
    allowed.allow &&
    [rule.type, "a"].includes(allowed.type) &&
    [rule.major, "*"].includes(allowed.major) &&
    [rule.minor, "*"].includes(allowed.minor) &&
    [...rule.access].every((letter) => allowed.access.includes(letter))
  );
}

function limitRefusals(settings: Settings, task: Task, config: DriverConfig): string[] {
  if (settings.enforcement.bestEffort) return [];
  // A device named by a run-time reference is checked when the task starts.
  const ioLimits = config.ioLimits.filter(({ device }) => !device.includes("${"));
  const limits = taskLimits({
    resources: requestedResources(task),
    coreCount: task.Resources.Cores,
    config: { ...config, ioLimits },
    mhzPerCore: settings.mhzPerCore,
    findDisk,
  });
  const refused = unenforceable(settings, task, limits);
  return refused.length > 0 ? [`cannot enforce ${describeUnenforced(refused)} (--best-effort runs it anyway)`] : [];
}
