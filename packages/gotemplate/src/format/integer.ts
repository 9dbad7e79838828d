import { pad, padWithSpaces, type Spec, signOf } from "./spec.ts";
import { hex, isPrintable, quote } from "./text.ts";

const BASES: Readonly<Record<string, number>> = { v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 };

function charOf(code: bigint): string {
  const isValid = code >= 0n && code <= 0x10ffffn && (code < 0xd800n || code > 0xdfffn);
  return isValid ? String.fromCodePoint(Number(code)) : "\ufffd";
}

function codePoint(code: bigint, spec: Spec): string {
  const char = charOf(code);
  const shown = spec.sharp && char.codePointAt(0) === Number(code) && isPrintable(char) ? ` '${char}'` : "";
  const digits = hex(BigInt.asUintN(64, code), Math.max(4, spec.precision ?? 0));
  return padWithSpaces(`U+${digits.toUpperCase()}${shown}`, spec);
}

/** Nothing if the verb is not one for integers. */
export function formatInteger(value: bigint, spec: Spec): string | undefined {
  const { verb, precision, width = 0 } = spec;
  if (verb === "c") return pad(charOf(value), spec);
  if (verb === "q") return pad(quote(charOf(value), "'", spec.plus), spec);
  if (verb === "U") return codePoint(value, spec);
  const base = BASES[verb];
  if (base === undefined) return undefined;
  if (precision === 0 && value === 0n) return " ".repeat(width);
  const sign = signOf(value < 0n, spec);
  const least = precision ?? (spec.zero && !spec.minus ? width - sign.length : 0);
  let digits = (value < 0n ? -value : value).toString(base).padStart(least, "0");
  if (spec.sharp && base === 8) digits = digits.replace(/^0?/, "0");
  else if (spec.sharp && base !== 10) digits = `0${verb}${digits}`;
  if (verb === "O") digits = `0o${digits}`;
  return padWithSpaces(sign + (verb === "X" ? digits.toUpperCase() : digits), spec);
}
