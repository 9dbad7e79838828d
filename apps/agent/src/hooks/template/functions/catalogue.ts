import {
  type Execution,
  type Functions,
  func,
  type GoMap,
  Struct,
  sortedEntries,
  typed,
  typeName,
  type Value,
} from "@cgwarden/gotemplate";
import { decimalInt } from "./casts.ts";
import { asList, asMap, asText, fail, wrongType } from "./support.ts";

/** The first of these fields that the item has. */
function field(item: Value, ...names: string[]): Value {
  const name = item instanceof Struct && names.find((it) => it in item.fields);
  return name ? item.fields[name] : wrongType(`items with a field ${names[0]}`, item);
}

function grouped(
  type: string,
  items: readonly Value[],
  keysOf: (item: Value) => readonly Value[],
  run: Execution,
): Value {
  const groups = new Map<string | bigint, Value[]>();
  for (const item of items) {
    for (const value of keysOf(item)) {
      run.spend(1);
      const key = typeof value === "bigint" ? value : asText(value);
      if (!groups.get(key)?.push(item)) groups.set(key, typed(type.replace(/^map\[\w+\]/, ""), [item]));
    }
  }
  return typed(type, groups);
}

function metaKey(meta: GoMap, name: string): string {
  if (!name.endsWith("|int")) return asText(meta.get(name) || `_no_${name}_`);
  const number = decimalInt(asText(meta.get(name.slice(0, -4)) || "0")) ?? fail("a value marked |int is not a number");
  return number < 0n ? `-${`${-number}`.padStart(4, "0")}` : `${number}`.padStart(5, "0");
}

function explode(pairs: readonly (readonly [Value, Value])[], run: Execution): GoMap {
  const root: GoMap = new Map();
  for (const [path, value] of pairs) {
    const names = asText(path).split("/");
    run.spend(names.length);
    const last = names.pop();
    let map = root;
    for (const name of names) {
      const inner = map.has(name) ? map.get(name) : map.set(name, new Map()).get(name);
      map = inner instanceof Map ? inner : fail("a key has both a value and keys below it");
    }
    if (last) map.set(last, value);
  }
  return root;
}

function byKey(pairs: readonly Value[], run: Execution): Value {
  const groups = new Map<string, GoMap>();
  run.spend(pairs.length);
  for (const pair of pairs) {
    const [top = "", ...rest] = asText(field(pair, "Key")).split("/");
    const Key = rest.join("/");
    if (Key === "" || !(pair instanceof Struct)) continue;
    const group = groups.get(top) ?? typed("map[string]*dependency.KeyPair", new Map());
    groups.set(top, group.set(Key, new Struct(pair.type, { ...pair.fields, Key }, pair.methods)));
  }
  return typed("map[string]map[string]*dependency.KeyPair", groups);
}

export const functions: Functions = {
  byKey: func(["list"], byKey),
  byTag: func(["list"], (services, run) =>
    grouped("map[string][]interface {}", services, (it) => asList(field(it, "Tags", "ServiceTags") ?? []), run),
  ),
  byPort: func(["list"], (services, run) =>
    grouped("map[int][]interface {}", services, (it) => [field(it, "Port", "ServicePort")], run),
  ),
  byMeta: func(["string", "list"], (names, services, run) => {
    run.spend(names.length * services.length);
    const keyOf = (service: Value): string[] => {
      const meta = asMap(field(service, "ServiceMeta") ?? new Map());
      return [
        names
          .split(",")
          .map((name) => metaKey(meta, name).replace(/[^\w-]/gu, "_"))
          .join("_"),
      ];
    };
    return grouped(`map[string]${typeName(services)}`, services, keyOf, run);
  }),
  explode: func(["list"], (pairs, run) =>
    explode(
      pairs.map((pair) => [field(pair, "Key"), field(pair, "Value")]),
      run,
    ),
  ),
  explodeMap: func(["map"], (map, run) => explode(sortedEntries(map, run), run)),
};
