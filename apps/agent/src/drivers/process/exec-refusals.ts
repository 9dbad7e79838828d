import { type DeviceRule, formatDeviceRule } from "@cgwarden/core";
import type { DriverConfig, Task } from "@cgwarden/jobspec";
import { volumeMountsOf } from "@cgwarden/jobspec/internal";
import type { ExecConfig } from "../../config/agent-config.ts";
import { forbiddenCapabilities } from "./isolation.ts";

/** What the task asks for beyond what the operator allows, or the driver can do. */
export function execRefusals(task: Task, config: DriverConfig, plugin: ExecConfig): string[] {
  const forbiddenDevices = (config.deviceRules ?? []).filter(
    (rule) => rule.allow && !plugin.allowDeviceRules.some((allowed) => covers(allowed, rule)),
  );
  return [
    ...forbiddenCapabilities(config, plugin).map(
      (name) => `capability ${name} is not in the ${task.Driver} plugin's allow_caps`,
    ),
    ...forbiddenDevices.map(
      (rule) => `device rule "${formatDeviceRule(rule)}" is not in the ${task.Driver} plugin's allow_device_rules`,
    ),
    ...mountRefusals(task),
  ];
}

function mountRefusals(task: Task): string[] {
  return volumeMountsOf(task)
    .flatMap(({ PropagationMode, SELinuxLabel }) => [
      ...(PropagationMode && PropagationMode !== "private" ? [`propagation_mode "${PropagationMode}"`] : []),
      ...(SELinuxLabel ? ["selinux_label"] : []),
    ])
    .map((setting) => `a volume_mount's ${setting} is for containers, and the ${task.Driver} driver lacks it`);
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
