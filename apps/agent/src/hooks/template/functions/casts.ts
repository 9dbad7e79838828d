import { type Execution, isList, type Value } from "@cgwarden/gotemplate";

export const int64 = (value: bigint): bigint => BigInt.asIntN(64, value);
const fitting = (value: bigint): bigint | undefined => (int64(value) === value ? value : undefined);

/** `strconv.ParseInt` in base 10. */
export function decimalInt(text: string): bigint | undefined {
  return /^[+-]?\d{1,64}$/.test(text) ? fitting(BigInt(text)) : undefined;
}

/** A whole number as Go's source has it, with any base's prefix, and of any size up to 64 digits. */
export function prefixedInt(text: string): bigint | undefined {
  const [, sign, digits] = /^([+-]?)(0x[\da-f]{1,64}|0o?[0-7]{1,64}|0b[01]{1,64}|0|[1-9]\d{0,63})$/i.exec(text) ?? [];
  return digits === undefined ? undefined : BigInt(digits.replace(/^0(?=\d)/, "0o")) * (sign === "-" ? -1n : 1n);
}

/** `strconv.ParseFloat`, but for hexadecimal. */
export function floatOf(text: string): number | undefined {
  if (/^nan$/i.test(text)) return Number.NaN;
  if (/^[+-]?inf(inity)?$/i.test(text)) return Number(text.replace(/inf.*/i, "Infinity"));
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) && Number.isFinite(+text) ? +text : undefined;
}

/** Sprig takes anything for a number, and what makes no sense for zero. */
export function toInt(value: Value): bigint {
  if (typeof value === "number") return Number.isFinite(value) ? int64(BigInt(Math.trunc(value))) : 0n;
  if (typeof value === "string")
    return fitting(prefixedInt(value.replace(/\.0+$/, "").replace(/(?<=\w)_(?=[\da-f])/gi, "")) ?? 0n) ?? 0n;
  return typeof value === "bigint" || typeof value === "boolean" ? int64(BigInt(value)) : 0n;
}

export function toFloat(value: Value): number {
  if (typeof value === "string") return floatOf(value) ?? 0;
  return typeof value === "object" || value === undefined ? 0 : Number(value);
}

/** A list's items, or the one value, as text. Nils are left out. */
export function toStrings(value: Value, run: Execution): string[] {
  return (isList(value) ? value : [value]).filter((item) => item != null).map((item) => run.print(item));
}
