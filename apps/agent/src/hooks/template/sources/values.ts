import { FunctionError, Struct, typed, type Value } from "@cgwarden/gotemplate";

export const SERVICE = String.raw`((?<tag>[\w=:.-]+)\.)?(?<name>[\w-]+)`;

/** The named parts of a function's argument. */
export function partsOf(pattern: RegExp, argument: string): Partial<Record<string, string>> {
  const parts = pattern.exec(argument)?.groups;
  if (parts) return parts;
  throw new FunctionError(`invalid format: ${JSON.stringify(argument)}`);
}

/** By bytes, as Go sorts. */
export function sortedBy<T>(items: readonly T[], ...keys: ((item: T) => string)[]): T[] {
  const keyed = items.map((item) => ({ item, key: Buffer.from(keys.map((key) => key(item)).join("\0")) }));
  return keyed.sort((one, other) => Buffer.compare(one.key, other.key)).map(({ item }) => item);
}

/** A list of pointers to one of consul-template's types. */
export function structs<T>(type: string, items: readonly T[], fieldsOf: (item: T) => Record<string, Value>): Value {
  const pointer = `*dependency.${type}`;
  return typed(
    `[]${pointer}`,
    items.map((item) => new Struct(pointer, fieldsOf(item))),
  );
}

export function tagsOf(tags: readonly string[] | null | undefined): Value {
  return typed("dependency.ServiceTags", sortedBy(tags ?? [], String));
}

export function textMap(record: Readonly<Record<string, string>> | null | undefined): Value {
  return typed("map[string]string", new Map(Object.entries(record ?? {})), { isNil: !record });
}
