import type { Place } from "../diagnostics.ts";
import type { Data, Expression } from "../syntax/tree.ts";
import { reporting } from "../values/failure.ts";
import { convertTo, type Type, typeFrom } from "../values/types.ts";
import { fromData, type Mapping, mapping, sizeOf, type Value } from "../values/value.ts";
import { valueAs } from "./evaluate.ts";
import { Scope } from "./scope.ts";

/** The value of an expression, converted to `type`. Throws `HclError`, or `HclLimitError` once a limit is passed. */
export function evaluate(expression: Expression, scope: Scope = new Scope(), type: Type = "any"): Value {
  return reporting(expression, () =>
    valueAs(expression, scope, (value) => {
      // The caller will copy it, however often it is shared.
      scope.spend(sizeOf(value));
      return convertTo(value, type);
    }),
  );
}

/** Counts the caller's own work, such as what it builds from a block, towards the scope's limit. */
export function charge(scope: Scope, steps: number, place: Place): void {
  reporting(place, () => scope.spend(steps));
}

/** Reads a type constraint such as `map(list(string))`. */
export function readType(expression: Expression): Type {
  return reporting(expression, () => typeFrom(expression));
}

export function convert(value: Value, type: Type, place?: Place): Value {
  return reporting(place, () => convertTo(value, type));
}

export function dataValue(data: Data): Value {
  return reporting(data, () => fromData(data));
}

/** An object to put in a scope, which pays for making it. */
export function objectValue(entries: Iterable<readonly [string, Value]>, scope: Scope, place?: Place): Mapping {
  return reporting(place, () => {
    const object = mapping("object", entries);
    scope.spend(object.entries.size);
    return object;
  });
}
