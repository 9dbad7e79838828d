import { regexMatches } from "@cgwarden/hcl/internal";
import type { Constraint } from "../job.ts";
import type { Resolver } from "./interpolate.ts";
import { inVersionRange } from "./version.ts";

const VERDICTS_KEPT = 1000;
const verdicts = new Map<string, boolean>();

/** One side of a constraint: a node's value for `${...}`, and otherwise the text itself. */
export function resolveTarget(target: string, resolve: Resolver): string | undefined {
  if (!target.startsWith("${")) return target;
  return /^\$\{(attr|meta|node)\./.test(target) ? resolve(target.slice(2).replace(/\}$/, "")) : undefined;
}

/** Whether a node passes. `distinct_hosts` and `distinct_property` depend on what runs there, so they always pass. */
export function meetsConstraint({ LTarget, Operand, RTarget }: Constraint, resolve: Resolver): boolean {
  const [left, right] = [resolveTarget(LTarget, resolve), resolveTarget(RTarget, resolve)];
  if (Operand === "distinct_hosts" || Operand === "distinct_property") return true;
  if (Operand === "is_set" || Operand === "is_not_set") return (left !== undefined) === (Operand === "is_set");
  if (Operand === "!=" || Operand === "not") return (left ?? "") !== (right ?? "");
  if (left === undefined || right === undefined) return false;
  switch (Operand) {
    case "=":
    case "==":
    case "is":
      return left === right;
    case "<":
    case "<=":
    case ">":
    case ">=": {
      const order = compare(left, right);
      return order === 0 ? Operand.endsWith("=") : order < 0 === Operand.startsWith("<");
    }
    case "version":
    case "semver":
      return inVersionRange(left, right, Operand);
    case "regexp":
      return matches(right, left);
    case "set_contains":
    case "set_contains_all":
    case "set_contains_any": {
      const present = new Set(members(left));
      const found = members(right).map((member) => present.has(member));
      return Operand === "set_contains_any" ? found.includes(true) : !found.includes(false);
    }
    default:
      return false;
  }
}

/** As Nomad shows it: `${attr.kernel.name} = linux`. */
export function describeConstraint({ LTarget, Operand, RTarget }: Constraint): string {
  return `${LTarget} ${Operand} ${RTarget}`.trim();
}

/** A job is judged again at each change to it, so the verdicts are kept. */
function matches(pattern: string, text: string): boolean {
  const key = JSON.stringify([pattern, text]);
  if (verdicts.size >= VERDICTS_KEPT) verdicts.clear();
  if (!verdicts.has(key)) verdicts.set(key, regexMatches(pattern, text));
  return verdicts.get(key) === true;
}

function members(list: string): string[] {
  return list.split(",").map((member) => member.trim());
}

/** As integers if both are, else as decimals if both are, else as text. */
function compare(left: string, right: string): number {
  const both = (pattern: RegExp): boolean => pattern.test(left) && pattern.test(right);
  if (both(/^[+-]?\d{1,30}$/)) return Number(BigInt(left) - BigInt(right));
  if (both(/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,2})?$/i)) return Number(left) - Number(right);
  return Buffer.compare(Buffer.from(left), Buffer.from(right));
}
