import { type Functions, func, isList, isTrue, Struct, typeName, type Value, variadic } from "@cgwarden/gotemplate";
import { deepEqual, fail, sprig } from "./support.ts";

function kindOf(value: Value): string {
  if (value instanceof Struct) return value.type.startsWith("*") ? "ptr" : "struct";
  return value == null ? "invalid" : isList(value) ? "slice" : value instanceof Map ? "map" : typeName(value);
}

export const functions: Functions = {
  executeTemplate: variadic(["string"], "any", (name, data, run) =>
    data.length > 1 ? fail("wrong number of arguments, expected 1 or 2") : run.render(name, data[0]),
  ),
  ...sprig({
    default: variadic(["any"], "any", (fallback, [given]) => (isTrue(given) ? given : fallback)),
    empty: func(["any"], (value) => !isTrue(value)),
    coalesce: variadic([], "any", (values) => values.find(isTrue)),
    all: variadic([], "any", (values) => values.every(isTrue)),
    any: variadic([], "any", (values) => values.some(isTrue)),
    ternary: func(["any", "any", "bool"], (yes, no, condition) => (condition ? yes : no)),
    fail: func(["string"], fail),
    deepEqual: func(["any", "any"], deepEqual),
    typeOf: func(["any"], typeName),
    typeIs: func(["string", "any"], (type, value) => typeName(value) === type),
    typeIsLike: func(["string", "any"], (type, value) => [type, `*${type}`].includes(typeName(value))),
    kindOf: func(["any"], kindOf),
    kindIs: func(["string", "any"], (kind, value) => kindOf(value) === kind),
  }),
};
