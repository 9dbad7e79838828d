import { type DeviceRule, InvalidInputError } from "@cgwarden/core";
import { deviceRuleProblem } from "@cgwarden/core/internal";
import { accessBits, type DeviceType } from "./context.ts";

/** What v1's controller keeps for a cgroup: a default, and the exceptions to it. */
export interface DevicePolicy {
  readonly allowByDefault: boolean;
  readonly exceptions: readonly Exception[];
}

export interface Exception {
  readonly type: DeviceType;
  readonly major: number | "*";
  readonly minor: number | "*";
  readonly accessBits: number;
}

/** Applies `rules` in order to a cgroup that may use no device, as writes to `devices.allow` and `devices.deny` do. */
export function resolvePolicy(rules: readonly DeviceRule[]): DevicePolicy {
  if (!Array.isArray(rules as unknown)) throw new InvalidInputError("device rules", rules, "expected a list");
  let allowByDefault = false;
  const exceptions = new Map<string, Exception>();
  for (const [index, rule] of rules.entries()) {
    const problem = deviceRuleProblem(rule);
    if (problem) throw new InvalidInputError(`devices[${index}]`, rule, problem);
    const { allow, type, major, minor, access } = rule;
    if (type === "a") {
      allowByDefault = allow;
      exceptions.clear();
      continue;
    }
    // A rule that agrees with the default takes access from the exception with the very same numbers, and no other.
    const key = `${type} ${major}:${minor}`;
    const before = exceptions.get(key)?.accessBits ?? 0;
    const after = allow === allowByDefault ? before & ~accessBits(access) : before | accessBits(access);
    if (after === 0) exceptions.delete(key);
    else exceptions.set(key, { type, major, minor, accessBits: after });
  }
  // Sorted, so that equal policies compile to equal programs, which have equal tags.
  const sorted = [...exceptions.values()].sort(
    (a, b) => TYPE_ORDER[a.type] - TYPE_ORDER[b.type] || rank(a.major) - rank(b.major) || rank(a.minor) - rank(b.minor),
  );
  return { allowByDefault, exceptions: sorted };
}

const TYPE_ORDER = { b: 0, c: 1 } as const;

function rank(id: number | "*"): number {
  return id === "*" ? -1 : id;
}
