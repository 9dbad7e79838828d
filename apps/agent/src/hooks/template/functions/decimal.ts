import { fail } from "./support.ts";

/** Sprig's `addf` and its kin work in decimal, so that 0.1 and 0.2 make 0.3. */
export interface Decimal {
  readonly units: bigint;
  readonly exponent: number;
}

const QUOTIENT_PLACES = 16;

export function toDecimal(value: number): Decimal {
  if (!Number.isFinite(value)) fail("the number is not finite");
  const [digits = "", exponent] = value.toExponential().split("e");
  return { units: BigInt(digits.replace(".", "")), exponent: Number(exponent) - (digits.split(".")[1]?.length ?? 0) };
}

export const fromDecimal = ({ units, exponent }: Decimal): number => Number(`${units}e${exponent}`);

const unitsAt = (value: Decimal, exponent: number): bigint => value.units * 10n ** BigInt(value.exponent - exponent);

export function plus(a: Decimal, b: Decimal): Decimal {
  const exponent = Math.min(a.exponent, b.exponent);
  return { units: unitsAt(a, exponent) + unitsAt(b, exponent), exponent };
}

export const minus = (a: Decimal, b: Decimal): Decimal => plus(a, { ...b, units: -b.units });

export const times = (a: Decimal, b: Decimal): Decimal => ({
  units: a.units * b.units,
  exponent: a.exponent + b.exponent,
});

export function over(a: Decimal, b: Decimal): Decimal {
  if (b.units === 0n) fail("division by zero");
  const exponent = Math.min(a.exponent, b.exponent);
  const halves = (2n * unitsAt(a, exponent - QUOTIENT_PLACES)) / unitsAt(b, exponent);
  return { units: halves / 2n + (halves % 2n), exponent: -QUOTIENT_PLACES };
}
