import { type Execution, type Functions, func, typed, type Value, variadic } from "@cgwarden/gotemplate";
import { decimalInt, floatOf, int64, prefixedInt, toFloat, toInt } from "./casts.ts";
import { type Decimal, fromDecimal, minus, over, plus, times, toDecimal } from "./decimal.ts";
import { fail, sprig, wrongType } from "./support.ts";

type Operation<T> = (a: T, b: T) => T;

const divisor = (value: bigint): bigint => value || fail("integer divide by zero");
const quotient: Operation<bigint> = (a, b) => a / divisor(b);
const remainder: Operation<bigint> = (a, b) => a % divisor(b);
const numeric = (value: Value): bigint | number =>
  typeof value === "bigint" || typeof value === "number" ? value : wrongType("a number", value);

/** The operands are the wrong way round, to suit a pipeline: `5 | subtract 2` is 3. */
const arithmetic = (ofInts: Operation<bigint>, ofFloats: Operation<number>) =>
  func(["any", "any"], (b, a) =>
    typeof a === "bigint" && typeof b === "bigint"
      ? int64(ofInts(a, b))
      : ofFloats(Number(numeric(a)), Number(numeric(b))),
  );

const parser = <T extends Value>(what: string, empty: T, parse: (text: string) => T | undefined) =>
  func(["string"], (text) => (text === "" ? empty : (parse(text) ?? fail(`the text is not ${what}`))));
const parseInteger = parser("a whole number", 0n, decimalInt);

function steps(start: bigint, stop: bigint, step: bigint, run: Execution): bigint[] {
  const count = step === 0n ? 0 : Math.max(0, Number((stop - start + step - (step > 0n ? 1n : -1n)) / step));
  run.reserve(count);
  run.spend(count / 4);
  return Array.from({ length: count }, (_, index) => start + BigInt(index) * step);
}

function sequence(bounds: readonly bigint[], run: Execution): string {
  const [start = 1n, end] = [bounds.length > 1 ? bounds[0] : 1n, bounds.at(-1)];
  if (end === undefined || bounds.length > 3) return "";
  const direction = end < start ? -1n : 1n;
  return steps(start, end + direction, bounds.length === 3 ? (bounds[1] ?? 0n) : direction, run).join(" ");
}

const ofInts = (operation: Operation<bigint>) =>
  variadic(["any"], "any", (first, rest) => rest.map(toInt).reduce((a, b) => int64(operation(a, b)), toInt(first)));
const ofTwoInts = (operation: Operation<bigint>) =>
  func(["any", "any"], (a, b) => int64(operation(toInt(a), toInt(b))));
const ofFloats = (operation: Operation<number>) =>
  variadic(["any"], "any", (first, rest) => rest.map(toFloat).reduce((a, b) => operation(a, b), toFloat(first)));

function inDecimal(operation: Operation<Decimal>, values: readonly Value[], run: Execution): number {
  // Each operand may add hundreds of digits.
  run.spend(values.length ** 2);
  return fromDecimal(values.map((value) => toDecimal(toFloat(value))).reduce((a, b) => operation(a, b)));
}
const ofDecimals = (operation: Operation<Decimal>) =>
  variadic(["any"], "any", (first, rest, run) => inDecimal(operation, [first, ...rest], run));

export const functions: Functions = {
  add: arithmetic(
    (a, b) => a + b,
    (a, b) => a + b,
  ),
  subtract: arithmetic(
    (a, b) => a - b,
    (a, b) => a - b,
  ),
  multiply: arithmetic(
    (a, b) => a * b,
    (a, b) => a * b,
  ),
  divide: arithmetic(quotient, (a, b) => a / b),
  modulo: arithmetic(remainder, (a) => wrongType("whole numbers", a)),
  minimum: func(["any", "any"], (b, a) => (numeric(a) < numeric(b) ? a : b)),
  maximum: func(["any", "any"], (b, a) => (numeric(a) > numeric(b) ? a : b)),
  parseInt: parseInteger,
  parseUint: parser("a whole number with no sign", 0n, (text) =>
    /^\d{1,64}$/.test(text) && BigInt(text) < 2n ** 64n ? BigInt(text) : undefined,
  ),
  parseFloat: parser("a number", 0, floatOf),
  parseBool: parser("true or false", false, (text) =>
    /^(1|t|T|TRUE|[tT]rue)$/.test(text) ? true : /^(0|f|F|FALSE|[fF]alse)$/.test(text) ? false : undefined,
  ),
  loop: variadic(["any"], "any", (first, rest, run) => {
    if (rest.length > 1) fail("wrong number of arguments, expected 1 or 2");
    const [start = 0n, stop = 0n] = (rest.length > 0 ? [first, ...rest] : [0n, first]).map((bound) => {
      const value = typeof bound === "string" ? parseInteger.call([bound], run) : bound;
      return typeof value === "bigint" ? value : wrongType("a whole number", value);
    });
    return steps(start, stop, 1n, run);
  }),
  ...sprig({
    atoi: func(["string"], (text) => decimalInt(text) ?? 0n),
    int: func(["any"], toInt),
    int64: func(["any"], toInt),
    float64: func(["any"], toFloat),
    toDecimal: func(["any"], (value, run) => prefixedInt(run.print(value).replace(/^[+-]?/, "$&0o")) ?? 0n),
    until: func(["int"], (count, run) => typed("[]int", steps(0n, count, count < 0n ? -1n : 1n, run))),
    untilStep: func(["int", "int", "int"], (start, stop, step, run) => typed("[]int", steps(start, stop, step, run))),
    seq: variadic([], "int", sequence),
    add1: func(["any"], (value) => int64(toInt(value) + 1n)),
    add: variadic([], "any", (values) => values.map(toInt).reduce((a, b) => int64(a + b), 0n)),
    sub: ofTwoInts((a, b) => a - b),
    div: ofTwoInts(quotient),
    mod: ofTwoInts(remainder),
    mul: ofInts((a, b) => a * b),
    max: ofInts((a, b) => (a - b > 0n ? a : b)),
    biggest: ofInts((a, b) => (a - b > 0n ? a : b)),
    min: ofInts((a, b) => (a - b < 0n ? a : b)),
    maxf: ofFloats(Math.max),
    minf: ofFloats(Math.min),
    add1f: func(["any"], (value, run) => inDecimal(plus, [value, 1], run)),
    addf: variadic([], "any", (values, run) => inDecimal(plus, [0, ...values], run)),
    subf: ofDecimals(minus),
    mulf: ofDecimals(times),
    divf: ofDecimals(over),
    ceil: func(["any"], (value) => Math.ceil(toFloat(value))),
    floor: func(["any"], (value) => Math.floor(toFloat(value))),
    round: variadic(["any", "int"], "float", (value, places, [threshold = 0.5]) => {
      const scale = 10 ** Number(places);
      const scaled = scale * toFloat(value);
      return (scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / scale;
    }),
    randInt: func(["int", "int"], (least, bound) =>
      bound > least ? least + BigInt(Math.floor(Math.random() * Number(bound - least))) : fail("the range is empty"),
    ),
  }),
};
