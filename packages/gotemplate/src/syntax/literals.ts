import { fromBytes, rejoin } from "../bytes.ts";
import { Complex } from "../values.ts";
import type { Constant } from "./tree.ts";

const ESCAPE = /\\(?:x[\da-fA-F]{2}|[0-3][0-7]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)/gs;

function decode(body: string, quote: string, ofByte: (byte: number) => string): string | undefined {
  let isValid = true;
  const text = body.replace(ESCAPE, (sequence) => {
    const letter = sequence.charAt(1);
    if (sequence.length === 2) {
      const char = `\x07\b\f\n\r\t\v\\${quote}`[`abfnrtv\\${quote}`.indexOf(letter)];
      isValid &&= char !== undefined;
      return char ?? "";
    }
    if (/\d/.test(letter)) return ofByte(Number.parseInt(sequence.slice(1), 8));
    const code = Number.parseInt(sequence.slice(2), 16);
    if (letter === "x") return ofByte(code);
    isValid &&= code < 0xd800 || (code > 0xdfff && code <= 0x10ffff);
    return isValid ? String.fromCodePoint(code) : "";
  });
  return isValid ? text : undefined;
}

export function stringOf(literal: string): string | undefined {
  const body = literal.slice(1, -1);
  if (literal.startsWith("`")) return body.replaceAll("\r", "");
  const text = decode(body, '"', (byte) => fromBytes(Uint8Array.of(byte)));
  return text && rejoin(text);
}

export function charOf(literal: string): Constant | undefined {
  const [char, extra] = decode(literal.slice(1, -1), "'", String.fromCharCode) ?? "";
  const code = char?.codePointAt(0);
  return code === undefined || extra ? undefined : { int: BigInt(code), float: code, ideal: BigInt(code) };
}

/** An underscore may only separate digits, or follow the prefix of a base. */
function withoutUnderscores(text: string): string {
  const separator = /^[+-]?0x/i.test(text) ? /(?<=[\da-fx])_(?=[\da-f])/gi : /(?<=[\dob])_(?=\d)/gi;
  return text.replace(separator, "");
}

function floatOf(text: string): number | undefined {
  const hex = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)\.?([\da-f]*)p([+-]?\d+)$/i.exec(text);
  if (!hex && !/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text)) return undefined;
  const [, sign, whole, fraction = "", exponent] = hex ?? [];
  const value = hex
    ? (sign === "-" ? -1 : 1) * Number(`0x${whole}${fraction}`) * 2 ** (Number(exponent) - 4 * fraction.length)
    : Number(text);
  return Number.isFinite(value) ? value : undefined;
}

function ofFloat(float: number, ideal: number | Complex): Constant {
  return Number.isInteger(float) && Math.abs(float) < 2 ** 63 ? { int: BigInt(float), float, ideal } : { float, ideal };
}

function complexOf(text: string): Constant | undefined {
  const [, first = "0", second = ""] = /^(.*[^eEpP](?=[+-]))?(.*)i$/.exec(text) ?? [];
  const [real, imaginary] = [floatOf(first), floatOf(second)];
  if (real === undefined || imaginary === undefined) return undefined;
  const ideal = new Complex(real, imaginary);
  return imaginary === 0 ? ofFloat(real, ideal) : { ideal };
}

export function numberOf(literal: string): Constant | undefined {
  const text = withoutUnderscores(literal);
  if (text.endsWith("i")) return complexOf(text);
  const [, sign, digits] = /^([+-]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d{0,20})$/i.exec(text) ?? [];
  if (digits === undefined) {
    const float = /[.ep]/i.test(text) ? floatOf(text) : undefined;
    return float === undefined ? undefined : ofFloat(float, float);
  }
  const int = BigInt(digits.replace(/^0(?=\d)/, "0o")) * (sign === "-" ? -1n : 1n);
  const float = Number(int);
  // Go takes the "e" of a signed hexadecimal number for an exponent's.
  if (BigInt.asIntN(64, int) === int) return { int, float, ideal: sign && /e/i.test(digits) ? float : int };
  return sign === "" && int < 2n ** 64n ? { float } : undefined;
}
