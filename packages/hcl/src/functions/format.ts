import { Failure } from "../values/failure.ts";
import {
  compareNumbers,
  formatNumber,
  type Num,
  negate,
  round,
  scale,
  toBigInt,
  toRatio,
  withPoint,
} from "../values/number.ts";
import { characters } from "../values/text.ts";
import { asBool, asNumber, asString, mismatch } from "../values/types.ts";
import { CHARS_PER_STEP, checkSize, isNumber, isSequence, sequence, sizeOf, type Value } from "../values/value.ts";
import { type Functions, variadic } from "./define.ts";
import { toJson } from "./encoding.ts";

interface Verb {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly letter: string;
}

const VERB = /%(?:%|([#+\-0 ]{0,8})(\d{0,6})(?:\.(\d{0,3}))?(?:\[(\d+)\])?([a-zA-Z]?))/g;
const RADIXES: Readonly<Record<string, number>> = { b: 2, o: 8, d: 10, x: 16, X: 16 };

function format(spec: string, args: readonly Value[]): string {
  let [next, highest, length] = [0, 0, 0];
  const result = spec.replace(
    VERB,
    (written, flags: string, width: string, precision?: string, index?: string, letter?: string) => {
      if (written === "%%") return "%";
      next = index === undefined ? next + 1 : Number(index);
      highest = Math.max(highest, next);
      const value = args[next - 1];
      if (!letter) throw new Failure(`${written} is not a verb. For a percent sign, write %%.`);
      if (value === undefined) throw new Failure(`There is no argument for ${written}.`);
      const text = apply(
        { flags, width: Number(width), precision: precision === undefined ? undefined : Number(precision), letter },
        value,
      );
      length += text.length;
      checkSize(length / CHARS_PER_STEP);
      return text;
    },
  );
  if (highest < args.length) throw new Failure(`The format uses ${highest} of ${args.length} arguments.`);
  return result;
}

function apply(verb: Verb, value: Value): string {
  const { flags, letter, precision } = verb;
  if (letter === "v") {
    if (flags.includes("#") || !(typeof value === "string" || isNumber(value))) return pad(verb, toJson(value));
    return pad(
      verb,
      isNumber(value) ? signed(value, "", (magnitude) => general(magnitude, undefined)).join("") : value,
    );
  }
  if (letter === "t") return `${asBool(value)}`;
  if (letter === "s" || letter === "q") {
    const text = precision ? characters(asString(value)).slice(0, precision).join("") : asString(value);
    return pad(verb, letter === "q" ? toJson(text) : text);
  }
  if (!/[bodxXeEfgG]/.test(letter)) throw new Failure(`%${letter} is not a verb.`);
  const [sign, digits] = signed(asNumber(value), flags, (magnitude) =>
    RADIXES[letter] ? integer(verb, magnitude) : decimal(verb, magnitude),
  );
  const zeros = flags.includes("0") && !flags.includes("-") && !(RADIXES[letter] && precision !== undefined);
  const text = sign + (zeros ? digits.padStart(verb.width - sign.length, "0") : digits);
  return pad({ ...verb, flags: flags.replaceAll("0", "") }, /[XEG]/.test(letter) ? text.toUpperCase() : text);
}

function pad({ flags, width }: Verb, text: string): string {
  const padding = (flags.includes("0") ? "0" : " ").repeat(width && Math.max(0, width - characters(text).length));
  return flags.includes("-") ? text + padding : padding + text;
}

function signed(value: Num, flags: string, write: (magnitude: Num) => string): [sign: string, digits: string] {
  if (compareNumbers(value, 0) < 0) return ["-", write(negate(value))];
  return [flags.includes("+") ? "+" : flags.includes(" ") ? " " : "", write(value)];
}

function integer({ flags, letter, precision = 0 }: Verb, value: Num): string {
  const whole = toBigInt(value);
  if (whole === undefined) throw mismatch("a whole number", value);
  const prefix = flags.includes("#") ? { b: "0b", o: "0", x: "0x" }[letter.toLowerCase()] : "";
  return (prefix ?? "") + whole.toString(RADIXES[letter]).padStart(precision, "0");
}

function decimal({ letter, precision }: Verb, value: Num): string {
  if (letter === "f") return withPoint(round(scale(toRatio(value), precision ?? 6)), precision ?? 6);
  return /e/i.test(letter) ? scientific(...significant(value, (precision ?? 6) + 1)) : general(value, precision);
}

/** The leading digits, and the power of ten of the first. */
function significant(value: Num, count: number | undefined): [digits: string, exponent: number] {
  if (value === 0) return ["0".repeat(count ?? 1), 0];
  const [whole = "", fraction = ""] = formatNumber(value).split(".");
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  const exponent = whole.length - 1 - first;
  if (count === undefined) return [all.slice(first), exponent];
  const digits = `${round(scale(toRatio(value), count - 1 - exponent))}`;
  return [digits.slice(0, count), exponent + digits.length - count];
}

function scientific(digits: string, exponent: number): string {
  const fraction = digits.length > 1 ? `.${digits.slice(1)}` : "";
  return `${digits[0]}${fraction}e${exponent < 0 ? "-" : "+"}${`${Math.abs(exponent)}`.padStart(2, "0")}`;
}

function general(value: Num, precision: number | undefined): string {
  const count = precision === undefined ? undefined : Math.max(1, precision);
  const [padded, exponent] = significant(value, count);
  const digits = padded.replace(/(?<=.)0+$/, "");
  if (exponent < -4 || exponent >= (count ?? 6)) return scientific(digits, exponent);
  return withPoint(BigInt(digits), digits.length - 1 - exponent);
}

function formatEach(spec: Value, ...args: Value[]): Value {
  const lengths = new Set(args.filter(isSequence).map(({ items }) => items.length));
  if (lengths.size > 1) throw new Failure("The lists must all have the same length.");
  let size = 0;
  const rows = Array.from({ length: [...lengths][0] ?? 1 }, (_, index) => {
    const row = format(
      asString(spec),
      args.map((arg) => (isSequence(arg) ? (arg.items[index] ?? null) : arg)),
    );
    size += sizeOf(row) + sizeOf(spec) + args.length;
    checkSize(size);
    return row;
  });
  return sequence("list", rows);
}

export const formatFunctions: Functions = {
  format: variadic(1, (spec, ...args) => format(asString(spec), args)),
  formatlist: variadic(1, formatEach),
};
