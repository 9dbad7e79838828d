import type { VaultAnswer } from "../../ports/vault.ts";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g;

/** A number as Vault holds it. `JSON.parse` would round a long id. */
export class ExactNumber {
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }

  toJSON(): number {
    return Number(this.digits);
  }
}

/** An answer's `data`, with an `ExactNumber` for each number. */
export function exactData({ text }: VaultAnswer): Readonly<Record<string, unknown>> | undefined {
  const numbers: string[] = [];
  const numbered = text.replace(STRING_OR_NUMBER, (whole, digits) => (digits ? `${numbers.push(digits) - 1}` : whole));
  const revive = (_key: string, value: unknown): unknown =>
    typeof value === "number" ? new ExactNumber(numbers[value] ?? "") : value;
  return JSON.parse(numbered || "{}", revive).data ?? undefined;
}
