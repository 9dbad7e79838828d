import { compareText, type Functions, func, Struct, type Value } from "@cgwarden/gotemplate";
import { fail, ofText, sprig, wrongType } from "./support.ts";

// Masterminds' rules. npm's differ: in `!=`, in commas, and in which ranges admit a prerelease.
interface Version {
  readonly numbers: readonly [bigint, bigint, bigint];
  /** How many of the numbers were written, and not as a wildcard. */
  readonly given: number;
  readonly prerelease: string;
  readonly metadata: string;
}

const MAX_LENGTH = 1024;
const NAMES = "[a-zA-Z\\d-]+(?:\\.[a-zA-Z\\d-]+)*";
const pattern = (part: string): string =>
  `v?(${part})(?:\\.(${part}))?(?:\\.(${part}))?(?:-(${NAMES}))?(?:\\+(${NAMES}))?`;

function parse(text: string, part = "\\d+"): Version {
  const match = text.length <= MAX_LENGTH && new RegExp(`^${pattern(part)}$`).exec(text);
  const [, major, minor, patch, prerelease = "", metadata = ""] = match || fail("the text is not a semantic version");
  const given = [major, minor, patch, undefined].findIndex((number = "") => !/^\d+$/.test(number));
  const at = (index: number, number = ""): bigint => BigInt(index < given ? number : 0);
  return { numbers: [at(0, major), at(1, minor), at(2, patch)], given, prerelease, metadata };
}

function compareNumbers(a: Version, b: Version, count: number): number {
  return a.numbers
    .slice(0, count)
    .reduce((order, number, at) => order || Math.sign(Number(number - (b.numbers[at] ?? 0n))), 0);
}

function compareNames(a: string | undefined, b: string | undefined): number {
  if (a === undefined || b === undefined) return a === b ? 0 : a === undefined ? -1 : 1;
  const [isFirstNumber, isSecondNumber] = [/^\d+$/.test(a), /^\d+$/.test(b)];
  if (isFirstNumber !== isSecondNumber) return isFirstNumber ? -1 : 1;
  return isFirstNumber ? Math.sign(Number(a) - Number(b)) : compareText(a, b);
}

function compare(a: Version, b: Version): number {
  const order = compareNumbers(a, b, 3);
  if (order || !a.prerelease || !b.prerelease) return order || Number(!a.prerelease) - Number(!b.prerelease);
  const [left, right] = [a.prerelease.split("."), b.prerelease.split(".")];
  return [...left, undefined].reduce((found, name, at) => found || compareNames(name, right[at]), 0);
}

function satisfies(version: Version, operator: string, bound: Version): boolean {
  const { given, numbers } = bound;
  const order = compare(version, bound);
  if (operator === "!=" && given === 3) return order !== 0;
  if (version.prerelease && !bound.prerelease) return false;
  const shares = (count: number): boolean => order >= 0 && compareNumbers(version, bound, count) === 0;
  const roughOrder = given === 3 || given === 0 ? order : compareNumbers(version, bound, given);
  const isZero = given % 3 === 0 && numbers.every((number) => number === 0n);
  if (operator === "!=") return roughOrder !== 0;
  if (operator === ">") return roughOrder > 0;
  if (operator === "<") return order < 0;
  if (operator === ">=" || operator === "=>") return order >= 0;
  if (operator === "<=" || operator === "=<")
    return (given === 3 ? order : compareNumbers(version, bound, given || 2)) <= 0;
  if (operator === "^") return shares(Math.min(given || 3, numbers[0] > 0n ? 1 : numbers[1] > 0n ? 2 : 3));
  return operator.startsWith("~") || given < 3 ? shares(isZero ? 0 : Math.min(given, 2)) : order === 0;
}

function semverCompare(constraints: string, text: string): boolean {
  if (constraints.length > MAX_LENGTH) fail(`the constraint is longer than the limit of ${MAX_LENGTH} characters`);
  const version = parse(text);
  const alternatives = constraints.split("||").map((all) =>
    all
      .replace(/([^\s,]+)\s+-\s+(\S+)/g, ">=$1 <=$2")
      .replace(/([=<>~^])\s+/g, "$1")
      .trim()
      .split(/[\s,]+/)
      .map((one) => {
        const [operator = ""] = /^(?:!=|>=|=>|<=|=<|~>|[=<>~^])/.exec(one) ?? [];
        return satisfies(version, operator, parse(one.slice(operator.length), "\\d+|[xX*]"));
      }),
  );
  return alternatives.some((verdicts) => !verdicts.includes(false));
}

function versionValue(original: string): Struct {
  const version = parse(original);
  const { numbers, prerelease, metadata } = version;
  const text = `${numbers.join(".")}${prerelease && `-${prerelease}`}${metadata && `+${metadata}`}`;
  const constant = (value: Value) => func([], () => value);
  const against = (judge: (order: number) => Value) =>
    func(["any"], (other) =>
      other instanceof Struct && other.type === "*semver.Version"
        ? judge(compare(version, parse(`${other.fields.original}`)))
        : wrongType("a version", other),
    );
  return new Struct(
    "*semver.Version",
    { original },
    {
      ...{ Major: constant(numbers[0]), Minor: constant(numbers[1]), Patch: constant(numbers[2]) },
      ...{ Prerelease: constant(prerelease), Metadata: constant(metadata), Original: constant(original) },
      ...{ String: constant(text), MarshalJSON: constant(`"${text}"`), Compare: against(BigInt) },
      LessThan: against((order) => order < 0),
      GreaterThan: against((order) => order > 0),
      Equal: against((order) => order === 0),
    },
  );
}

export const functions: Functions = sprig({
  semver: ofText(versionValue),
  semverCompare: func(["string", "string"], (constraints, text, run) => {
    run.spend(constraints.length);
    return semverCompare(constraints, text);
  }),
});
