import { quote, suggest } from "@cgwarden/hcl/internal";
import type { Affinity, Constraint, JobType, List, Spread } from "../job.ts";
import { parseVersionRange } from "../runtime/version.ts";
import type { Reporter } from "./reporter.ts";

const COMPARISONS = [
  "=",
  "==",
  "is",
  "!=",
  "not",
  "<",
  "<=",
  ">",
  ">=",
  "set_contains",
  "set_contains_all",
  "set_contains_any",
];
const AFFINITY_OPERATORS = [...COMPARISONS, "regexp", "version", "semver"];
const TASK_OPERATORS = [...AFFINITY_OPERATORS, "is_set", "is_not_set"];
const OPERATORS = [...TASK_OPERATORS, "distinct_hosts", "distinct_property"];
const NODE_FIELDS = ["unique.id", "unique.name", "datacenter", "class", "pool"].map((name) => `\${node.${name}}`);

interface Placed {
  readonly Constraints: List<Constraint>;
  readonly Affinities: List<Affinity>;
  readonly Spreads?: List<Spread>;
}

export function checkPlacement(owner: Placed, jobType: JobType, isTask: boolean, reporter: Reporter): void {
  for (const constraint of owner.Constraints ?? []) {
    checkCondition(constraint, isTask ? TASK_OPERATORS : OPERATORS, reporter);
    const { LTarget } = constraint;
    const known =
      !LTarget.startsWith("$") || NODE_FIELDS.includes(LTarget) || /^\$\{(attr|meta|device)\..*\}$/s.test(LTarget);
    if (known || constraint.Operand === "distinct_hosts") continue;
    const advice = suggest(LTarget, NODE_FIELDS) || " Use ${attr.NAME}, ${meta.NAME} or ${node.NAME}.";
    reporter.report(constraint, "LTarget", `a constraint cannot test ${quote(LTarget)}.${advice}`);
  }
  for (const affinity of owner.Affinities ?? []) {
    reporter.check(jobType !== "system", affinity, undefined, "a system job cannot have an affinity block.");
    checkCondition(affinity, AFFINITY_OPERATORS, reporter);
    const { Weight } = affinity;
    reporter.check(
      Weight !== 0 && Math.abs(Weight) <= 100,
      affinity,
      "Weight",
      "weight must be from -100 to 100, and not 0.",
    );
  }
  for (const spread of owner.Spreads ?? []) {
    const targets = spread.SpreadTarget ?? [];
    reporter.check(jobType !== "system", spread, undefined, "a system job cannot have a spread block.");
    reporter.check(spread.Attribute, spread, "Attribute", "a spread block needs an attribute.");
    reporter.check(spread.Weight > 0 && spread.Weight <= 100, spread, "Weight", "weight must be from 1 to 100.");
    reporter.distinct(targets, "Value", "spread target");
    for (const target of targets) reporter.atLeast(target, "Percent", "percent", 0);
    const total = targets.reduce((sum, { Percent }) => sum + Percent, 0);
    reporter.check(total <= 100, spread, undefined, `spread targets add up to ${total}%, which is over 100%.`);
  }
}

function checkCondition(condition: Constraint, operators: readonly string[], reporter: Reporter): void {
  const { LTarget, Operand, RTarget } = condition;
  reporter.oneOf(condition, "Operand", "the operator here", operators);
  reporter.check(
    LTarget || Operand === "distinct_hosts",
    condition,
    "LTarget",
    `the operator ${quote(Operand)} needs an attribute.`,
  );
  const problem = valueProblem(Operand, RTarget);
  if (problem) reporter.report(condition, "RTarget", `the operator ${quote(Operand)} ${problem}.`);
}

function valueProblem(operator: string, value: string): string | undefined {
  if (COMPARISONS.includes(operator)) return value ? undefined : "needs a value";
  if (operator === "is_set" || operator === "is_not_set") return value ? "takes no value" : undefined;
  if (operator === "distinct_property")
    return /^(0*[1-9]\d*)?$/.test(value) ? undefined : `takes a count of 1 or more, not ${quote(value)}`;
  if (operator === "version" || operator === "semver") {
    return parseVersionRange(value, operator)
      ? undefined
      : `takes a range such as ">= 1.2, < 2.0", not ${quote(value)}`;
  }
  return undefined;
}
