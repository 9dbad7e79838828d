import {
  type Execution,
  type Functions,
  func,
  type GoMap,
  isList,
  isTrue,
  sortedEntries,
  typed,
  typeName,
  type Value,
  variadic,
} from "@cgwarden/gotemplate";
import { asMap, asText, fail, sprig, stringList, withMust } from "./support.ts";

/** As in mergo, an empty value counts as absent. */
function merge(into: GoMap, from: GoMap, overwrites: boolean, run: Execution): GoMap {
  for (const [key, value] of sortedEntries(from, run)) {
    const present = into.get(key);
    if (present instanceof Map && value instanceof Map) merge(present, value, overwrites, run);
    else if (overwrites || (value != null && !isTrue(present))) into.set(key, value);
  }
  return into;
}

const merger = (overwrites: boolean) =>
  variadic(["map"], "map", (into, others, run) => others.reduce((_, from) => merge(into, from, overwrites, run), into));

function deepCopy(value: Value, run: Execution): Value {
  run.spend(1);
  if (isList(value))
    return typed(
      typeName(value),
      value.map((item) => deepCopy(item, run)),
    );
  if (!(value instanceof Map)) return value;
  return typed(typeName(value), new Map([...value].map(([key, item]) => [key, deepCopy(item, run)])));
}

function dig(args: readonly Value[]): Value {
  if (args.length < 3) fail("dig needs at least three arguments");
  let value = args.at(-1);
  for (const key of args.slice(0, -2).map(asText)) {
    if (!asMap(value).has(key)) return args.at(-2);
    value = asMap(value).get(key);
  }
  return value;
}

export const functions: Functions = {
  mergeMap: func(["map", "map"], (into, from, run) => merge(into, from, false, run)),
  mergeMapWithOverride: func(["map", "map"], (into, from, run) => merge(into, from, true, run)),
  ...sprig({
    dict: variadic([], "any", (args, run) => {
      const map: GoMap = new Map();
      for (let at = 0; at < args.length; at += 2)
        map.set(run.print(args[at]), at + 1 < args.length ? args[at + 1] : "");
      return map;
    }),
    get: func(["map", "string"], (map, key) => (map.has(key) ? map.get(key) : "")),
    set: func(["map", "string", "any"], (map, key, value) => map.set(key, value)),
    unset: func(["map", "string"], (map, key) => {
      map.delete(key);
      return map;
    }),
    hasKey: func(["map", "string"], (map, key) => map.has(key)),
    pluck: variadic(["string"], "map", (key, maps) => maps.filter((map) => map.has(key)).map((map) => map.get(key))),
    // Go's order is random. A sorted one keeps a file the same from one rendering to the next.
    keys: variadic([], "map", (maps, run) =>
      stringList(maps.flatMap((it) => sortedEntries(it, run).map(([key]) => `${key}`))),
    ),
    values: func(["map"], (map, run) => sortedEntries(map, run).map(([, value]) => value)),
    pick: variadic(
      ["map"],
      "string",
      (map, keys) => new Map(keys.filter((key) => map.has(key)).map((key) => [key, map.get(key)])),
    ),
    omit: variadic(["map"], "string", (map, keys, run) => {
      const kept = new Map(sortedEntries(map, run));
      for (const key of keys) kept.delete(key);
      return kept;
    }),
    dig: variadic([], "any", dig),
    ...withMust({ merge: merger(false), mergeOverwrite: merger(true), deepCopy: func(["any"], deepCopy) }),
  }),
};
