import { InvalidInputError } from "./errors.ts";
import type { DeviceRule } from "./limits.ts";

// The kernel's dev_t has 12 bits of major and 20 of minor.
const HIGHEST = { major: 2 ** 12 - 1, minor: 2 ** 20 - 1 } as const;
const RULE = /^(?:(allow|deny)\s+)?([abc])(?:\s+(\*|\d+):(\*|\d+)\s+(\S+))?$/;

/** Parses `"c 10:200 rw"`, `"b 8:* r"` or `"a"`. A rule allows, unless it begins with `deny`. */
export function parseDeviceRule(text: string): DeviceRule {
  const match = typeof text === "string" ? RULE.exec(text.trim()) : null;
  if (!match || (match[2] !== "a" && match[3] === undefined)) {
    throw new InvalidInputError("device rule", text, 'expected "TYPE MAJOR:MINOR ACCESS", such as "c 10:200 rw"');
  }
  const [, verb, type, major = "*", minor = "*", access = "rwm"] = match;
  const rule: DeviceRule = {
    allow: verb !== "deny",
    type: type as DeviceRule["type"],
    major: major === "*" ? major : Number(major),
    minor: minor === "*" ? minor : Number(minor),
    access,
  };
  const problem = deviceRuleProblem(rule);
  if (problem) throw new InvalidInputError("device rule", text, problem);
  return { ...rule, access: [..."rwm"].filter((letter) => access.includes(letter)).join("") };
}

/** The inverse of `parseDeviceRule`. */
export function formatDeviceRule({ allow, type, major, minor, access }: DeviceRule): string {
  return `${allow ? "" : "deny "}${type} ${major}:${minor} ${access}`;
}

/** What is wrong with a rule, if anything. */
export function deviceRuleProblem(rule: DeviceRule): string | undefined {
  if (typeof rule?.allow !== "boolean") return "allow must be true or false";
  if (!["a", "b", "c"].includes(rule.type)) return "the type must be a, b or c";
  for (const part of ["major", "minor"] as const) {
    const id = rule[part];
    if (id !== "*" && !(Number.isInteger(id) && id >= 0 && id <= HIGHEST[part])) {
      return `the ${part} number must be * or from 0 to ${HIGHEST[part]}`;
    }
  }
  if (typeof rule.access !== "string" || !/^[rwm]{1,3}$/.test(rule.access)) {
    return "the access must be made of r, w and m";
  }
  // The v1 controller ignores what follows "a", which would turn a narrow rule into "everything".
  if (rule.type === "a" && (rule.major !== "*" || rule.minor !== "*" || new Set(rule.access).size < 3)) {
    return "type a means every device and access; write one rule for b and one for c";
  }
  return undefined;
}

/** What container runtimes allow: mknod, null, zero, full, random, urandom, tty, ptmx, tun and the ptys. */
export const DEFAULT_DEVICE_RULES: readonly DeviceRule[] = /* @__PURE__ */ [
  "b *:* m",
  "c *:* m",
  "c 1:3 rwm",
  "c 1:5 rwm",
  "c 1:7 rwm",
  "c 1:8 rwm",
  "c 1:9 rwm",
  "c 5:0 rwm",
  "c 5:2 rwm",
  "c 10:200 rwm",
  "c 136:* rwm",
].map(parseDeviceRule);
