import { type DeviceRule, InvalidInputError } from "@cgwarden/core";
import { deviceRuleProblem, resolveDevicePolicy } from "@cgwarden/core/util";
import { accessBits, type DeviceType } from "./context.ts";

export interface Exception {
  readonly type: DeviceType;
  readonly major: number | "*";
  readonly minor: number | "*";
  readonly accessBits: number;
}

/** Checks `rules`, and gives what v1's controller would keep of them: a default, and the exceptions to it. */
export function resolvePolicy(rules: readonly DeviceRule[]): { allowByDefault: boolean; exceptions: Exception[] } {
  if (!Array.isArray(rules as unknown)) throw new InvalidInputError("device rules", rules, "expected a list");
  for (const [index, rule] of rules.entries()) {
    const problem = deviceRuleProblem(rule);
    if (problem) throw new InvalidInputError(`devices[${index}]`, rule, problem);
  }
  const policy = resolveDevicePolicy(rules);
  const exceptions = [...policy.exceptions.values()].map(
    ({ type, major, minor, access }): Exception => ({
      type: type as DeviceType,
      major,
      minor,
      accessBits: accessBits(access),
    }),
  );
  // Sorted, so that equal policies compile to equal programs, which have equal tags.
  exceptions.sort(
    (a, b) =>
      Number(a.type > b.type) - Number(a.type < b.type) ||
      rank(a.major) - rank(b.major) ||
      rank(a.minor) - rank(b.minor),
  );
  return { allowByDefault: policy.allowByDefault, exceptions };
}

function rank(id: number | "*"): number {
  return id === "*" ? -1 : id;
}
