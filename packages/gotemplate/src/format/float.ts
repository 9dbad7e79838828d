import { padWithSpaces, type Spec, signOf } from "./spec.ts";

/** The number 0.`digits` times ten to the `point`. Zero has no digits. */
interface Decimal {
  readonly digits: string;
  readonly point: number;
}

function decimal(digits: string, point: number): Decimal {
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return { digits: digits.slice(0, end), point: end > 0 ? point : 0 };
}

function binary(value: number): { mantissa: bigint; exponent: number } {
  const bits = new BigUint64Array(Float64Array.of(value).buffer)[0] ?? 0n;
  const biased = Number(bits >> 52n);
  return { mantissa: BigInt.asUintN(52, bits) + (biased ? 1n << 52n : 0n), exponent: (biased || 1) - 1075 };
}

function divideToEven(dividend: bigint, divisor: bigint): bigint {
  const [quotient, twice] = [dividend / divisor, 2n * (dividend % divisor)];
  return twice > divisor || (twice === divisor && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

function shortest(value: number): Decimal {
  const [digits = "", exponent] = value.toExponential().split("e");
  return decimal(digits.replace(".", ""), Number(exponent) + 1);
}

/** `toFixed` rounds halves up and stops at 1e21, so this works from the exact digits. */
function rounded(value: number, keep: (point: number) => number): Decimal {
  if (value === 0) return decimal("", 0);
  const { mantissa, exponent } = binary(value);
  const exact = exponent < 0 ? mantissa * 5n ** BigInt(-exponent) : mantissa << BigInt(exponent);
  const [{ length }, scale] = [exact.toString(), Math.min(exponent, 0)];
  const dropped = Math.max(0, length - keep(length + scale));
  const digits = divideToEven(exact, 10n ** BigInt(dropped)).toString();
  return decimal(digits, digits.length + dropped + scale);
}

const withPoint = (whole: string, fraction: string): string => (fraction ? `${whole}.${fraction}` : whole);
const power = (exponent: number, digits: number): string =>
  (exponent < 0 ? "-" : "+") + `${Math.abs(exponent)}`.padStart(digits, "0");

function scientific({ digits, point }: Decimal, places: number): string {
  return `${withPoint(digits[0] ?? "0", digits.slice(1).padEnd(places, "0"))}e${power(digits ? point - 1 : 0, 2)}`;
}

function fixed({ digits, point }: Decimal, places: number): string {
  const fraction = point < 0 ? "0".repeat(-point) + digits : digits.slice(point);
  return withPoint(point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0", fraction.padEnd(places, "0"));
}

function general(value: number, precision: number | undefined): string {
  const number = precision === undefined ? shortest(value) : rounded(value, () => precision || 1);
  const limit = precision === undefined ? 6 : precision || 1;
  return number.point - 1 < -4 || number.point - 1 >= limit ? scientific(number, 0) : fixed(number, 0);
}

function hexadecimal(value: number, precision: number | undefined): string {
  let { mantissa, exponent } = binary(value);
  for (; mantissa > 0n && mantissa < 1n << 52n; exponent--) mantissa <<= 1n;
  const unit = 16n ** BigInt(Math.max(0, 13 - (precision ?? 13)));
  mantissa = divideToEven(mantissa, unit) * unit;
  if (mantissa >> 53n) [mantissa, exponent] = [mantissa >> 1n, exponent + 1];
  const digits = mantissa.toString(16);
  const fraction = decimal(digits.slice(1), 0).digits.padEnd(precision ?? 0, "0");
  return `0x${withPoint(digits.charAt(0), fraction)}p${power(value === 0 ? 0 : exponent + 52, 2)}`;
}

function spell(value: number, verb: string, precision: number | undefined): string {
  const places = precision ?? 6;
  if (verb === "e")
    return scientific(
      rounded(value, () => places + 1),
      places,
    );
  if (verb === "f")
    return fixed(
      rounded(value, (point) => point + places),
      places,
    );
  if (verb === "x") return hexadecimal(value, precision);
  if (verb !== "b") return general(value, precision);
  const { mantissa, exponent } = binary(value);
  return `${mantissa}p${power(exponent, 1)}`;
}

/** The `#` flag keeps the point, and the zeros that `%g` drops. */
function sharpen(text: string, { verb, precision = 6 }: Spec): string {
  const cut = text.search(/x/i.test(verb) ? /p/ : /e|$/);
  const number = text.slice(0, cut);
  const significant = number === "0" ? 1 : number.replace(".", "").replace(/^0+/, "").length;
  const zeros = "0".repeat("vgGx".includes(verb) ? Math.max(0, precision - significant) : 0);
  return `${number}${number.includes(".") ? "" : "."}${zeros}${text.slice(cut)}`;
}

/** Nothing if the verb is not one for floats. */
export function formatFloat(value: number, spec: Spec): string | undefined {
  const { verb, width = 0 } = spec;
  if (!"vbeEfFgGxX".includes(verb)) return undefined;
  const sign = signOf(value < 0 || Object.is(value, -0), spec);
  if (!Number.isFinite(value)) return padWithSpaces(Number.isNaN(value) ? `${sign}NaN` : `${sign || "+"}Inf`, spec);
  let text = spell(Math.abs(value), verb.toLowerCase(), spec.precision);
  if (spec.sharp && verb !== "b") text = sharpen(text, spec);
  if (verb < "a") text = text.toUpperCase();
  return padWithSpaces(sign + (spec.zero && !spec.minus ? text.padStart(width - sign.length, "0") : text), spec);
}
