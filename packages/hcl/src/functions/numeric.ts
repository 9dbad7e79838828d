import { quote } from "../diagnostics.ts";
import { Failure } from "../values/failure.ts";
import { compareNumbers, floor, fromBigInt, fromDouble, type Num, negate, toDouble } from "../values/number.ts";
import { asInteger, asNumber, asString } from "../values/types.ts";
import type { Value } from "../values/value.ts";
import { type Functions, fixed, variadic } from "./define.ts";

const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

function extreme(values: readonly Value[], sign: 1 | -1): Num {
  return values.map(asNumber).reduce((best, next) => (compareNumbers(next, best) === sign ? next : best));
}

function parseInteger(text: string, base: number): Num {
  if (base < 2 || base > DIGITS.length) throw new Failure(`The base must be from 2 to ${DIGITS.length}.`);
  const unsigned = (base <= 36 ? text.toLowerCase() : text).replace(/^[+-]/, "");
  const digits = Array.from(unsigned.slice(0, 600), (char) => DIGITS.indexOf(char));
  if (digits.length === 0 || unsigned.length > 600 || digits.some((digit) => digit < 0 || digit >= base)) {
    throw new Failure(`${quote(text)} is not a whole number in base ${base}.`);
  }
  const magnitude = digits.reduce((sum, digit) => sum * BigInt(base) + BigInt(digit), 0n);
  return fromBigInt(text.startsWith("-") ? -magnitude : magnitude);
}

const double = (value: Value): number => toDouble(asNumber(value));

export const numericFunctions: Functions = {
  abs: fixed((value) => extreme([value, negate(asNumber(value))], 1)),
  ceil: fixed((value) => negate(floor(negate(asNumber(value))))),
  floor: fixed((value) => floor(asNumber(value))),
  log: fixed((value, base) => fromDouble(Math.log(double(value)) / Math.log(double(base)))),
  max: variadic(1, (...values) => extreme(values, 1)),
  min: variadic(1, (...values) => extreme(values, -1)),
  parseint: fixed((text, base) => parseInteger(asString(text), asInteger(base))),
  pow: fixed((value, power) => fromDouble(double(value) ** double(power))),
  signum: fixed((value) => compareNumbers(asNumber(value), 0)),
};
