// v1's device controller: a default, and a list of exceptions to it.
import { type Cgroup, defineState } from "../cgroup.ts";
import { fail } from "../errno.ts";
import type { ControlFile, Controller } from "./file.ts";

export interface DeviceAccess {
  readonly type: string;
  readonly major: number;
  readonly minor: number;
  /** mknod 1, read 2, write 4. */
  readonly bits: number;
}

interface Policy {
  allowsByDefault: boolean;
  exceptions: readonly DeviceAccess[];
}

const ANY = 2 ** 32 - 1;
const BITS = { r: 2, w: 4, m: 1 };

const policyOf: (cgroup: Cgroup) => Policy = defineState("devices", ({ parent }) =>
  parent ? { ...policyOf(parent) } : { allowsByDefault: true, exceptions: [] },
);

export const accessBits = (letters: string): number =>
  Object.entries(BITS).reduce((bits, [letter, bit]) => (letters.includes(letter) ? bits | bit : bits), 0);

const NUMBERS = ["major", "minor"] as const;
const sameDevice = (a: DeviceAccess, b: DeviceAccess): boolean =>
  a.type === b.type && a.major === b.major && a.minor === b.minor;
const covers = (rule: DeviceAccess, wanted: DeviceAccess): boolean =>
  rule.type === wanted.type &&
  NUMBERS.every((key) => rule[key] === ANY || rule[key] === wanted[key]) &&
  (wanted.bits & ~rule.bits) === 0;
const overlaps = (a: DeviceAccess, b: DeviceAccess): boolean =>
  a.type === b.type &&
  NUMBERS.every((key) => a[key] === ANY || b[key] === ANY || a[key] === b[key]) &&
  (a.bits & b.bits) !== 0;

export function rulesAllow(cgroup: Cgroup | undefined, wanted: DeviceAccess): boolean {
  if (!cgroup) return true;
  const { allowsByDefault, exceptions } = policyOf(cgroup);
  return allowsByDefault
    ? !exceptions.some((rule) => overlaps(rule, wanted))
    : exceptions.some((rule) => covers(rule, wanted));
}

function addException(policy: Policy, added: DeviceAccess): void {
  policy.exceptions = policy.exceptions.some((rule) => sameDevice(rule, added))
    ? policy.exceptions.map((rule) => (sameDevice(rule, added) ? { ...rule, bits: rule.bits | added.bits } : rule))
    : [...policy.exceptions, added];
}

/** Only an exception for the very same numbers is affected: a wildcard does not remove what it covers. */
function removeException(policy: Policy, removed: DeviceAccess): void {
  policy.exceptions = policy.exceptions.flatMap((rule) => {
    if (!sameDevice(rule, removed)) return rule;
    const bits = rule.bits & ~removed.bits;
    return bits === 0 ? [] : { ...rule, bits };
  });
}

function parseRule(text: string): DeviceAccess {
  // The kernel reads three letters of access at most, and ignores the rest.
  const pattern = /^([bc])\s(\*|\d{1,11}):(\*|\d{1,11})\s([rwm]{3}|[rwm]{0,2}(?=\n|$))/;
  const [, type = "", major, minor, letters = ""] = pattern.exec(text) ?? fail("EINVAL");
  const number = (digits?: string): number =>
    digits === "*" ? ANY : Number(digits) > ANY ? fail("EINVAL") : Number(digits);
  return { type, major: number(major), minor: number(minor), bits: accessBits(letters) };
}

function setDefault(cgroup: Cgroup, allow: boolean): void {
  if (cgroup.children.size > 0) fail("EINVAL");
  const inherited = cgroup.parent && policyOf(cgroup.parent);
  if (allow && inherited?.allowsByDefault === false) fail("EPERM");
  Object.assign(policyOf(cgroup), { allowsByDefault: allow, exceptions: (allow && inherited?.exceptions) || [] });
}

function allow(cgroup: Cgroup, rule: DeviceAccess): void {
  if (!rulesAllow(cgroup.parent, rule)) fail("EPERM");
  const policy = policyOf(cgroup);
  (policy.allowsByDefault ? removeException : addException)(policy, rule);
}

function deny(cgroup: Cgroup, rule: DeviceAccess): void {
  for (const each of cgroup.subtree()) {
    const policy = policyOf(each);
    (policy.allowsByDefault ? addException : removeException)(policy, rule);
    if (each === cgroup || policy.allowsByDefault) continue;
    policy.exceptions = policy.exceptions.filter((exception) => rulesAllow(each.parent, exception));
  }
}

function ruleFile(allowing: boolean): ControlFile {
  return {
    write(cgroup, text, writer) {
      if (writer.uid !== 0) fail("EPERM");
      if (text.trim().startsWith("a")) setDefault(cgroup, allowing);
      else (allowing ? allow : deny)(cgroup, parseRule(text.trim()));
    },
  };
}

function formatRule({ type, major, minor, bits }: DeviceAccess): string {
  const letters = Object.entries(BITS).flatMap(([letter, bit]) => (bits & bit ? letter : []));
  return `${type} ${major === ANY ? "*" : major}:${minor === ANY ? "*" : minor} ${letters.join("")}`;
}

export const devices: Controller = {
  inherit: policyOf,
  v1: {
    "devices.allow": ruleFile(true),
    "devices.deny": ruleFile(false),
    "devices.list": {
      read: (cgroup) => (policyOf(cgroup).allowsByDefault ? "a *:* rwm" : policyOf(cgroup).exceptions.map(formatRule)),
    },
  },
};
