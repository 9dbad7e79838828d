import { formatDeviceRule } from "./device-rules.ts";
import { InvalidInputError } from "./errors.ts";
import type { DeviceRule } from "./limits.ts";

/** What a list of rules comes to: a default, and the exceptions to it, keyed like `c 1:3`. */
export interface DevicePolicy {
  allowByDefault: boolean;
  readonly exceptions: Map<string, DeviceRule>;
}

export function lettersOf(keep: (letter: string) => boolean): string {
  return [..."rwm"].filter(keep).join("");
}

/** As v1 does it: a rule that agrees with the default takes access only from the exception with its very numbers. */
function applyRule(policy: DevicePolicy, rule: DeviceRule): void {
  if (rule.type === "a") {
    policy.allowByDefault = rule.allow;
    policy.exceptions.clear();
    return;
  }
  const key = `${rule.type} ${rule.major}:${rule.minor}`;
  const before = policy.exceptions.get(key)?.access ?? "";
  const adds = rule.allow !== policy.allowByDefault;
  const access = lettersOf((letter) => (rule.access.includes(letter) ? adds : before.includes(letter)));
  if (access === "") policy.exceptions.delete(key);
  else policy.exceptions.set(key, { ...rule, allow: !policy.allowByDefault, access });
}

export function resolveDevicePolicy(rules: readonly DeviceRule[] | "unrestricted"): DevicePolicy {
  const policy: DevicePolicy = { allowByDefault: rules === "unrestricted", exceptions: new Map() };
  if (rules !== "unrestricted") for (const rule of rules) applyRule(policy, rule);
  return policy;
}

/** The kernel takes a denial that overlaps a different allowance without a word, and goes on allowing. */
export function checkDenials(rules: readonly DeviceRule[]): void {
  if (rules.every((rule) => rule.allow)) return;
  const policy = resolveDevicePolicy([]);
  for (const rule of rules) {
    applyRule(policy, rule);
    if (rule.allow || policy.allowByDefault) continue;
    const survivor = [...policy.exceptions.values()].find((allowed) => overlap(allowed, rule));
    if (!survivor) continue;
    const problem = `it would not undo "${formatDeviceRule(survivor)}"; a denial must repeat the numbers that it undoes`;
    throw new InvalidInputError("device rule", formatDeviceRule(rule), problem);
  }
}

function overlap(a: DeviceRule, b: DeviceRule): boolean {
  const meet = (part: "major" | "minor"): boolean => a[part] === "*" || b[part] === "*" || a[part] === b[part];
  return a.type === b.type && meet("major") && meet("minor") && [...a.access].some((it) => b.access.includes(it));
}
