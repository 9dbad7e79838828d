import { type BigFloat, formatNumber } from "@cgwarden/hcl";

/** A whole number in a `config` block that a JavaScript number would round. Drivers read it as they do a quoted one. */
export class LargeInteger {
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }

  toJSON(): string {
    return this.digits;
  }
}

/** As in Nomad, exact up to 64 bits and a double beyond. */
export function plainNumber(value: number | BigFloat): number | LargeInteger {
  if (typeof value === "number") return value;
  const text = formatNumber(value);
  const fits = /^-?\d+$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
  return fits ? new LargeInteger(text) : Number(text);
}
