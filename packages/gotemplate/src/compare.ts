import { compareText } from "./bytes.ts";
import { FunctionError } from "./errors.ts";
import { Complex, isList, isNil, Struct, typeName, type Value } from "./values.ts";

function incompatible(a: Value, b: Value): FunctionError {
  return new FunctionError(`incompatible types for comparison: ${typeName(a)} and ${typeName(b)}`);
}

function kindOf(value: Value): string {
  if (value instanceof Struct) return value.type.startsWith("*") ? "pointer" : "struct";
  return isList(value) ? "list" : value instanceof Map ? "map" : typeName(value);
}

const isComparable = ({ fields }: Struct): boolean =>
  Object.values(fields).every((value) => !isList(value) && !(value instanceof Map));

export function equal(a: Value, b: Value): boolean {
  if (a == null || b == null) return isNil(a) && isNil(b);
  if (kindOf(a) !== kindOf(b)) throw incompatible(a, b);
  if (typeof a !== "object" || kindOf(a) === "pointer") return a === b;
  if (isNil(a) || isNil(b)) return isNil(a) && isNil(b);
  if (a instanceof Complex && b instanceof Complex) return a.real === b.real && a.imaginary === b.imaginary;
  if (a instanceof Struct && b instanceof Struct && isComparable(b))
    return a.type === b.type && Object.entries(a.fields).every(([name, value]) => equal(value, b.fields[name]));
  throw new FunctionError(`non-comparable type ${typeName(b)}`);
}

export function less(a: Value, b: Value): boolean {
  if (typeof a === "string" && typeof b === "string") return compareText(a, b) < 0;
  if (typeof a === "bigint" && typeof b === "bigint") return a < b;
  if (typeof a === "number" && typeof b === "number") return a < b;
  throw kindOf(a) === kindOf(b) ? new FunctionError(`invalid type for comparison: ${typeName(a)}`) : incompatible(a, b);
}
