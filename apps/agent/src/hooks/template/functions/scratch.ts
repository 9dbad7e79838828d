import {
  type Execution,
  type Functions,
  func,
  type GoMap,
  Struct,
  sortedEntries,
  type Value,
} from "@cgwarden/gotemplate";
import { asMap } from "./support.ts";

const stores = new WeakMap<Execution, GoMap>();

function storeOf(run: Execution): GoMap {
  const store = stores.get(run) ?? new Map();
  stores.set(run, store);
  return store;
}

function put(map: GoMap, key: string, value: Value, overwrites: boolean): string {
  if (overwrites || !map.has(key)) map.set(key, value);
  return "";
}

const setter = (overwrites: boolean) =>
  func(["string", "any"], (key, value, run) => put(storeOf(run), key, value, overwrites));

const mapSetter = (overwrites: boolean) =>
  func(["string", "string", "any"], (name, key, value, run) => {
    put(storeOf(run), name, new Map(), false);
    return put(asMap(storeOf(run).get(name)), key, value, overwrites);
  });

const scratch = new Struct(
  "*template.Scratch",
  {},
  {
    Key: func(["string"], (key, run) => storeOf(run).has(key)),
    Get: func(["string"], (key, run) => storeOf(run).get(key) ?? null),
    Set: setter(true),
    SetX: setter(false),
    MapSet: mapSetter(true),
    MapSetX: mapSetter(false),
    MapValues: func(["string"], (name, run) => {
      const map = storeOf(run).get(name);
      return map instanceof Map ? sortedEntries(map, run).map(([, value]) => value) : [];
    }),
  },
);

export const functions: Functions = { scratch: func([], () => scratch) };
