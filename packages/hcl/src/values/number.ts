import { Failure } from "./failure.ts";

/** A safe integer, or a `BigFloat` for every other number. */
export type Num = number | BigFloat;

/** `mantissa * 2 ** exponent`. HCL computes in binary with 512 bits, and its results print accordingly. */
export interface BigFloat {
  readonly kind: "number";
  readonly mantissa: bigint;
  readonly exponent: number;
  readonly precision: number;
}

type Ratio = readonly [numerator: bigint, denominator: bigint];

const PRECISION = 512;
const MAX_BITS = 4096;
const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;

export function parseNumber(text: string, precision = PRECISION): Num | undefined {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  const match = text.length <= 600 ? DECIMAL.exec(text) : null;
  if (!match) return undefined;
  const [, sign, whole, fraction = "", exponent = "0"] = match;
  if (Math.abs(Number(exponent)) > 600) return undefined;
  return fromRatio(scale([BigInt(`${sign}${whole}${fraction}`), 1n], Number(exponent) - fraction.length), precision);
}

export function fromBigInt(value: bigint): Num {
  return fromRatio([value, 1n]);
}

export function fromDouble(value: number): Num {
  if (!Number.isFinite(value)) throw new Failure("The result is not a finite number.");
  return Number.isSafeInteger(value) ? value + 0 : (parseNumber(`${value}`, 53) ?? 0);
}

export function toDouble(value: Num): number {
  return typeof value === "number" ? value : Number(formatNumber(value));
}

/** The number, if it is whole. */
export function toBigInt(value: Num): bigint | undefined {
  const [numerator, denominator] = toRatio(value);
  return denominator === 1n ? numerator : undefined;
}

export function toRatio(value: Num): Ratio {
  if (typeof value === "number") return [BigInt(value), 1n];
  const { mantissa, exponent } = value;
  return exponent >= 0 ? [mantissa << BigInt(exponent), 1n] : [mantissa, 1n << BigInt(-exponent)];
}

/** Multiplies by a power of ten. */
export function scale([numerator, denominator]: Ratio, power: number): Ratio {
  const factor = 10n ** BigInt(Math.abs(power));
  return power >= 0 ? [numerator * factor, denominator] : [numerator, denominator * factor];
}

/** The nearest integer; of two, the even one. */
export function round([numerator, denominator]: Ratio): bigint {
  if (numerator < 0n) return -round([-numerator, denominator]);
  const [quotient, twiceRest] = [numerator / denominator, (numerator % denominator) * 2n];
  return twiceRest > denominator || (twiceRest === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

function bitLength(value: bigint): number {
  const hex = (value < 0n ? -value : value).toString(16);
  return hex.length * 4 + 28 - Math.clz32(Number.parseInt(hex.charAt(0), 16));
}

function fromRatio([numerator, denominator]: Ratio, precision = PRECISION): Num {
  if (numerator === 0n) return 0;
  const shifted = (by: number): Ratio =>
    by >= 0 ? [numerator, denominator << BigInt(by)] : [numerator << BigInt(-by), denominator];
  let exponent = bitLength(numerator) - bitLength(denominator) - precision;
  if (Math.abs(exponent + precision) > MAX_BITS) throw new Failure("The number is too large or too small.");
  const [top, bottom] = shifted(exponent);
  if (bitLength(top / bottom) > precision) exponent++;
  let mantissa = round(shifted(exponent));
  const zeros = bitLength(mantissa & -mantissa) - 1;
  mantissa >>= BigInt(zeros);
  exponent += zeros;
  if (exponent >= 0 && bitLength(mantissa) + exponent <= 53) return Number(mantissa) * 2 ** exponent;
  return { kind: "number", mantissa, exponent, precision };
}

export function calculate(operator: "+" | "-" | "*" | "/" | "%", left: Num, right: Num): Num {
  if (right === 0 && operator === "/") throw new Failure("Division by zero.");
  if (right === 0 && operator === "%") return left;
  if (typeof left === "number" && typeof right === "number" && (operator !== "/" || left % right === 0)) {
    const result = { "+": left + right, "-": left - right, "*": left * right, "/": left / right, "%": left % right };
    if (Number.isSafeInteger(result[operator])) return result[operator] + 0;
  }
  const [[a, b], [c, d]] = [toRatio(left), toRatio(right)];
  if (operator === "*") return fromRatio([a * c, b * d]);
  if (operator === "/") return fromRatio(c < 0n ? [-a * d, -b * c] : [a * d, b * c]);
  if (operator === "%") return fromRatio([(a * d) % (c * b), b * d]);
  return fromRatio([operator === "+" ? a * d + c * b : a * d - c * b, b * d]);
}

export function negate(value: Num): Num {
  return typeof value === "number" ? 0 - value : { ...value, mantissa: -value.mantissa };
}

export function compareNumbers(left: Num, right: Num): number {
  if (typeof left === "number" && typeof right === "number") return Math.sign(left - right);
  const [[a, b], [c, d]] = [toRatio(left), toRatio(right)];
  return Math.sign(Number(a * d - c * b));
}

export function floor(value: Num): Num {
  if (typeof value === "number" || value.exponent >= 0) return value;
  return fromBigInt(value.mantissa >> BigInt(-value.exponent));
}

const printed = new WeakMap<BigFloat, string>();

/** The shortest plain decimal that reads back as the same number. */
export function formatNumber(value: Num): string {
  if (typeof value === "number") return `${value}`;
  let text = printed.get(value);
  if (text === undefined) {
    const ratio = toRatio(value);
    const magnitude = Math.ceil((bitLength(value.mantissa) + value.exponent) * Math.log10(2));
    let [fewest, most] = [-magnitude, Math.ceil(value.precision * Math.log10(2)) + 2 - magnitude];
    while (fewest < most) {
      const places = (fewest + most) >> 1;
      const candidate = fromRatio(scale([round(scale(ratio, places)), 1n], -places), value.precision);
      if (compareNumbers(candidate, value) === 0) most = places;
      else fewest = places + 1;
    }
    text = withPoint(round(scale(ratio, most)), most);
    printed.set(value, text);
  }
  return text;
}

/** Writes `digits / 10 ** places`. */
export function withPoint(digits: bigint, places: number): string {
  if (digits < 0n) return `-${withPoint(-digits, places)}`;
  if (places <= 0) return `${digits}${"0".repeat(-places)}`;
  const padded = `${digits}`.padStart(places + 1, "0");
  return `${padded.slice(0, -places)}.${padded.slice(-places)}`;
}
