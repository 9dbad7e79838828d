import { strayByte, toBytes } from "../bytes.ts";
import { pad, type Spec } from "./spec.ts";

export const hex = (code: number | bigint, digits: number): string => code.toString(16).padStart(digits, "0");
export const isPrintable = (char: string): boolean => /^[\p{L}\p{M}\p{N}\p{P}\p{S} ]$/u.test(char);

/** `strconv.Quote` and its kin. */
export function quote(text: string, mark: string, isAsciiOnly = false): string {
  const body = text.replace(/["'\\]|[^ -~]/gu, (char) => {
    if (char === mark || char === "\\") return `\\${char}`;
    const code = char.codePointAt(0) ?? 0;
    if (isPrintable(char) && (code < 0x80 || !isAsciiOnly)) return char;
    if (code >= 7 && code <= 13) return `\\${"abtnvfr"[code - 7]}`;
    const byte = code < 0x80 ? code : strayByte(char);
    return byte !== undefined ? `\\x${hex(byte, 2)}` : code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
  });
  return mark + body + mark;
}

function hexBytes(text: string, { precision, sharp, space, verb }: Spec): string {
  const digits = toBytes(text).toString("hex", 0, precision);
  const prefix = sharp && digits ? "0x" : "";
  const spelled = prefix + (space ? digits.replace(/..(?!$)/g, `$& ${prefix}`) : digits);
  return verb === "X" ? spelled.toUpperCase() : spelled;
}

const canBackquote = (text: string): boolean => !/[`\ufeff\udc80-\udcff\x7f]|[^\t -\u{10ffff}]/u.test(text);

/** Nothing if the verb is not one for strings. */
export function formatString(whole: string, spec: Spec): string | undefined {
  const { verb, precision } = spec;
  if (verb === "x" || verb === "X") return pad(hexBytes(whole, spec), spec);
  const text = precision === undefined ? whole : [...whole.slice(0, 2 * precision)].slice(0, precision).join("");
  if (verb === "q" || spec.isGoSyntax)
    return pad(spec.sharp && canBackquote(text) ? `\`${text}\`` : quote(text, '"', spec.plus), spec);
  return verb === "s" || verb === "v" ? pad(text, spec) : undefined;
}
