import { quote, suggest } from "../diagnostics.ts";
import { Failure } from "../values/failure.ts";
import { asInteger, asString, mismatch } from "../values/types.ts";
import { isMapping, isSequence, type Value } from "../values/value.ts";

/** Looking for a near miss is slow, and most missing keys are caught by `try`, so the message is made on demand. */
class MissingKey extends Failure {
  readonly #keys: ReadonlyMap<string, Value>;
  readonly #key: string;

  constructor(key: string, keys: ReadonlyMap<string, Value>) {
    super(`There is nothing named ${quote(key)} here.`);
    this.#key = key;
    this.#keys = keys;
  }

  override advice(): string {
    return suggest(this.#key, this.#keys.keys());
  }
}

/** `collection[key]`, which is also `collection.key`. */
export function itemAt(collection: Value, key: Value): Value {
  if (isMapping(collection)) {
    const item = collection.entries.get(asString(key));
    if (item === undefined) throw new MissingKey(asString(key), collection.entries);
    return item;
  }
  if (!isSequence(collection)) throw mismatch("a list or a map", collection);
  if (collection.kind === "set") throw new Failure("A set has no order, so it cannot be indexed.");
  const item = collection.items[asInteger(key)];
  if (item === undefined)
    throw new Failure(`There is no item ${asInteger(key)} in a list of ${collection.items.length}.`);
  return item;
}

/** The keys and values that a loop sees. In a set, each value is its own key. */
export function pairsOf(collection: Value): (readonly [Value, Value])[] {
  if (isMapping(collection)) return [...collection.entries];
  if (!isSequence(collection)) throw mismatch("a list or a map to loop over", collection);
  return collection.items.map((item, index) => [collection.kind === "set" ? item : index, item]);
}
