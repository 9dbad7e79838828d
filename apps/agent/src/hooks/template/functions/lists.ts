import {
  compareText,
  type Execution,
  type Functions,
  func,
  isList,
  isTrue,
  typed,
  typeName,
  type Value,
  variadic,
} from "@cgwarden/gotemplate";
import { toInt, toStrings } from "./casts.ts";
import { asList, deepEqual, fail, sprig, stringList, withMust } from "./support.ts";

/** consul-template finds only numbers and strings, and a string also inside a string. */
function isIn(within: Value, wanted: Value, run: Execution): boolean {
  if (typeof within !== "string" && !isList(within)) return false;
  run.spend(within.length / 16);
  if (typeof within === "string") return typeof wanted === "string" && within.includes(wanted);
  if (typeof wanted === "string") run.spend((within.length * wanted.length) / 4096);
  return ["string", "bigint", "number"].includes(typeof wanted) && within.some((item) => item === wanted);
}

const containing = (judge: (found: boolean[]) => boolean) =>
  func(["list", "any"], (wanted, within, run) => judge(wanted.map((item) => isIn(within, item, run))));

const has = (items: readonly Value[], wanted: Value, run: Execution): boolean =>
  items.some((item) => deepEqual(item, wanted, run));

/** "No value" is nil once it is in a list. */
const list = variadic([], "any", (items) => items.map((item) => item ?? null));
const push = func(["list", "any"], (items, item) => [...items, item ?? null]);
const orNil = (items: readonly Value[], result: Value[]): Value =>
  typed("[]interface {}", result, { isNil: items.length === 0 });

export const functions: Functions = {
  in: func(["any", "any"], isIn),
  contains: func(["any", "any"], (wanted, within, run) => isIn(within, wanted, run)),
  containsAll: containing((found) => !found.includes(false)),
  containsAny: containing((found) => found.includes(true)),
  containsNone: containing((found) => !found.includes(true)),
  containsNotAll: containing((found) => found.includes(false)),
  ...sprig({
    list,
    tuple: list,
    concat: variadic([], "list", (lists) => orNil(lists.flat(), lists.flat())),
    sortAlpha: func(["any"], (items, run) =>
      stringList(isList(items) ? toStrings(items, run).sort(compareText) : [run.print(items)]),
    ),
    ...withMust({
      push,
      append: push,
      prepend: func(["list", "any"], (items, item) => [item ?? null, ...items]),
      first: func(["any"], (items) => asList(items)[0]),
      last: func(["any"], (items) => asList(items).at(-1)),
      rest: func(["list"], (items) => orNil(items, items.slice(1))),
      initial: func(["list"], (items) => orNil(items, items.slice(0, -1))),
      reverse: func(["list"], (items) => items.toReversed()),
      compact: func(["list"], (items) => items.filter(isTrue)),
      uniq: func(["list"], (items, run) => {
        const kept: Value[] = [];
        for (const item of items) if (!has(kept, item, run)) kept.push(item);
        return kept;
      }),
      without: variadic(["list"], "any", (items, unwanted, run) => items.filter((item) => !has(unwanted, item, run))),
      has: func(["any", "list"], (wanted, items, run) => has(items, wanted, run)),
      slice: variadic(["list"], "any", (items, bounds) => {
        if (items.length === 0) return null;
        const [start = 0, end = items.length] = bounds.map((bound) => Number(toInt(bound)));
        if (start < 0 || start > end || end > items.length) fail("slice index out of bounds");
        return typed(typeName(items), items.slice(start, end));
      }),
      chunk: func(["int", "list"], (count, items) => {
        const size = count > 0n ? Number(count) : fail("the size must be at least 1");
        const length = Math.ceil(items.length / size);
        return typed(
          "[][]interface {}",
          Array.from({ length }, (_, at) => items.slice(at * size, (at + 1) * size)),
        );
      }),
    }),
  }),
};
