import { type DeviceRule, formatDeviceRule } from "@cgwarden/core";
import type { DriverConfig } from "@cgwarden/jobspec";
import type { AgentConfig } from "../../config/agent-config.ts";
import { forbiddenCapabilities } from "./isolation.ts";

/** What the task asks for beyond what the operator allows. */
export function execRefusals(config: DriverConfig, agent: AgentConfig): string[] {
  const forbiddenDevices = (config.deviceRules ?? []).filter(
    (rule) => rule.allow && !agent.exec.allowDeviceRules.some((allowed) => covers(allowed, rule)),
  );
  return [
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
