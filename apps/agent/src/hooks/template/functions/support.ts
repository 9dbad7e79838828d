import {
  type Execution,
  FunctionError,
  type Functions,
  fromBytes,
  func,
  type GoFunction,
  type GoMap,
  isList,
  Struct,
  toBytes,
  typed,
  typeName,
  type Value,
} from "@cgwarden/gotemplate";

/** The reason never quotes a value, which may be a secret. */
export function fail(reason: string): never {
  throw new FunctionError(reason);
}

export function wrongType(expected: string, value: Value): never {
  return fail(`expected ${expected}, got ${typeName(value)}`);
}

export const asText = (value: Value): string => (typeof value === "string" ? value : wrongType("a string", value));
export const asList = (value: Value): readonly Value[] => (isList(value) ? value : wrongType("a list", value));
export const asMap = (value: Value): GoMap => (value instanceof Map ? value : wrongType("a map", value));

export const stringList = (items: readonly string[]): Value => typed("[]string", items);
export const stringMap = (entries: Iterable<[string, string]>): Value => typed("map[string]string", new Map(entries));

/** The steps for one character of a text that is taken apart rather than copied. */
export const STEPS_PER_CHAR = 1 / 4;

export function ofText(change: (text: string, run: Execution) => Value): GoFunction {
  return func(["string"], (text, run) => {
    run.spend(text.length * STEPS_PER_CHAR);
    return change(text, run);
  });
}

/** Go counts and cuts strings in bytes, so `change` sees one character for each. */
export function bytewise(text: string, change: (bytes: string) => string): string {
  return fromBytes(Buffer.from(change(toBytes(text).toString("latin1")), "latin1"));
}

export function joined(parts: readonly string[], separator: string, run: Execution): string {
  run.reserve(parts.reduce((size, part) => size + part.length + separator.length, 0));
  return parts.join(separator);
}

/** The value, or `fallback` where Go's function would give an error. */
export function orElse<T>(attempt: () => T, fallback: T): T {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof FunctionError) return fallback;
    throw error;
  }
}

/** `reflect.DeepEqual` */
export function deepEqual(a: Value, b: Value, run: Execution): boolean {
  run.spend(typeof a === "string" ? 0.1 + a.length / 256 : 0.1);
  if (a == null || b == null) return a == null && b == null;
  if (typeof a !== "object" || typeName(a) !== typeName(b)) return a === b;
  if (isList(a) && isList(b)) return a.length === b.length && a.every((item, at) => deepEqual(item, b[at], run));
  if (a instanceof Struct && b instanceof Struct)
    return deepEqual(Object.values(a.fields), Object.values(b.fields), run);
  if (!(a instanceof Map && b instanceof Map)) return a === b;
  run.spend(a.size);
  return a.size === b.size && [...a].every(([key, item]) => b.has(key) && deepEqual(item, b.get(key), run));
}

export function sprig(table: Functions): Functions {
  return Object.fromEntries(Object.entries(table).map(([name, value]) => [`sprig_${name}`, value]));
}

/** Adds `mustFirst` for `first`, and so on. In a template, sprig's panic and its error come to the same. */
export function withMust(table: Functions): Functions {
  const musts = Object.entries(table).map(([name, value]) => [`must${name[0]?.toUpperCase()}${name.slice(1)}`, value]);
  return { ...table, ...Object.fromEntries(musts) };
}
