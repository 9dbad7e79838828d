import { type Functions, fromBytes, func } from "@cgwarden/gotemplate";
import { consulQuery, PLACE } from "./consul-query.ts";
import type { Rendering } from "./source.ts";
import { partsOf, structs } from "./values.ts";

const KEY = new RegExp(`^/?(?<key>[^@?]+)${PLACE}$`);

interface Pair {
  readonly Key: string;
  /** Base64. */
  readonly Value: string | null;
  readonly CreateIndex: number;
  readonly ModifyIndex: number;
  readonly LockIndex: number;
  readonly Flags: number;
  readonly Session?: string;
}

type Pairs = readonly Pair[] | undefined;

const textOf = ({ Value }: Pair): string => fromBytes(Buffer.from(Value ?? "", "base64"));
const awaitedValue = (pairs: Pairs): string | undefined => pairs?.[0] && textOf(pairs[0]);
const valueOrNull = (pairs: Pairs): string | null => awaitedValue(pairs) ?? null;
const isChild = (name: string): boolean => name !== "" && !name.includes("/");
const isLeaf = (name: string): boolean => name !== "" && !name.endsWith("/");

/** Consul's keys and values. */
export function consulKeyFunctions(rendering: Rendering): Functions {
  function get<T>(kind: string, written: string, shape: (pairs: Pairs) => T): T | undefined {
    if (!written) return undefined;
    const place = partsOf(KEY, written);
    return rendering.read(
      consulQuery(rendering, { name: `kv.${kind}(${written})`, path: `kv/${place.key}`, place, shape }),
    );
  }
  const list = (kind: string, keeps: (name: string) => boolean, waitsForSome: boolean): Functions[string] =>
    func(["string"], (written) => {
      if (!written) return structs("KeyPair", [], () => ({}));
      const place = partsOf(KEY, written);
      const { key: prefix = "" } = place;
      const read = { name: `kv.${kind}(${written})`, path: `kv/${prefix}`, place, query: { recurse: "true" } };
      const pairs = rendering.read(consulQuery(rendering, { ...read, shape: listing(prefix, keeps, waitsForSome) }));
      return structs("KeyPair", pairs ?? [], (pair) => ({
        ...{ Path: pair.Key, Key: nameUnder(prefix, pair), Value: textOf(pair) },
        ...{ CreateIndex: BigInt(pair.CreateIndex), ModifyIndex: BigInt(pair.ModifyIndex) },
        ...{ LockIndex: BigInt(pair.LockIndex), Flags: BigInt(pair.Flags), Session: pair.Session ?? "" },
      }));
    });
  return {
    key: func(["string"], (key) => get("block", key, awaitedValue) ?? ""),
    keyExists: func(["string"], (key) => typeof get("get", key, valueOrNull) === "string"),
    keyOrDefault: func(["string", "string"], (key, otherwise) => get("get", key, valueOrNull) || otherwise),
    ls: list("list", isChild, false),
    safeLs: list("list.block", isChild, true),
    tree: list("tree", isLeaf, false),
    safeTree: list("tree.block", isLeaf, true),
  };
}

function listing(prefix: string, keeps: (name: string) => boolean, waitsForSome: boolean): (pairs: Pairs) => Pairs {
  return (pairs = []) => {
    const kept = pairs.filter((pair) => keeps(nameUnder(prefix, pair)));
    return waitsForSome && kept.length === 0 ? undefined : kept;
  };
}

function nameUnder(prefix: string, { Key }: Pair): string {
  return (Key.startsWith(prefix) ? Key.slice(prefix.length) : Key).replace(/^\/+/, "");
}
