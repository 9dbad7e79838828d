interface Version {
  /** As many as were written. */
  readonly numbers: readonly number[];
  readonly prerelease: readonly string[];
}

type Dialect = "version" | "semver";
type Bound = readonly [operator: string, version: Version];

const VERSION = /^v?(\d+(?:\.\d+)*)(?:(-|(?=[A-Za-z~]))([\dA-Za-z~-]+(?:\.[\dA-Za-z~-]+)*))?(?:\+[\dA-Za-z~.-]+)?$/;

function parseVersion(text: string, dialect: Dialect): Version | undefined {
  const [, numbers, dash, prerelease] = (text.length <= 256 && VERSION.exec(text)) || [];
  if (numbers === undefined || (dialect === "semver" && dash === "")) return undefined;
  return { numbers: numbers.split(".").map(Number), prerelease: prerelease?.split(".") ?? [] };
}

/** Reads a range such as `">= 1.2, < 2"`. Only the `version` operator knows `~>`. */
export function parseVersionRange(text: string, dialect: Dialect): Bound[] | undefined {
  const bounds: Bound[] = [];
  for (const part of text.split(",")) {
    const [, operator = "=", rest = ""] = /^(!=|[<>]=?|~>|=)?(.*)$/s.exec(part.trim()) ?? [];
    const version = parseVersion(rest.trim(), dialect);
    if (!version || (operator === "~>" && dialect === "semver")) return undefined;
    bounds.push([operator, version]);
  }
  return bounds;
}

export function inVersionRange(text: string, range: string, dialect: Dialect): boolean {
  const version = parseVersion(text, "version");
  return !!version && !!parseVersionRange(range, dialect)?.every((bound) => satisfies(version, bound, dialect));
}

function satisfies(version: Version, [operator, bound]: Bound, dialect: Dialect): boolean {
  const order = compareNumbers(version, bound) || comparePrereleases(version.prerelease, bound.prerelease);
  if (operator === "=" || operator === "!=") return (order === 0) === (operator === "=");
  // Under `version`, a prerelease is only in a range that names a prerelease of the same numbers.
  const [isEarly, boundIsEarly] = [version.prerelease.length > 0, bound.prerelease.length > 0];
  if (dialect === "version" && isEarly && !(boundIsEarly && compareNumbers(version, bound) === 0)) return false;
  if (operator !== "~>") return order === 0 ? operator.endsWith("=") : order < 0 === operator.startsWith("<");
  const fixed = bound.numbers.slice(0, -1);
  return (
    order >= 0 && isEarly === boundIsEarly && fixed.every((number, index) => number === (version.numbers[index] ?? 0))
  );
}

function compareNumbers({ numbers: a }: Version, { numbers: b }: Version): number {
  for (let index = 0; index < Math.max(a.length, b.length); index++) {
    const difference = (a[index] ?? 0) - (b[index] ?? 0);
    if (difference !== 0) return difference;
  }
  return 0;
}

function comparePrereleases(a: readonly string[], b: readonly string[]): number {
  if (a.length === 0 || b.length === 0) return b.length - a.length;
  const index = a.findIndex((part, at) => part !== b[at]);
  const [left, right] = [a[index], b[index]];
  if (left === undefined || right === undefined) return a.length - b.length;
  const [leftIsNumber, rightIsNumber] = [/^\d+$/.test(left), /^\d+$/.test(right)];
  if (leftIsNumber !== rightIsNumber) return leftIsNumber ? -1 : 1;
  return leftIsNumber ? Number(left) - Number(right) : left < right ? -1 : 1;
}
