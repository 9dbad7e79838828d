import { AccessError } from "../model/access-error.ts";

const UNIT_MS: Readonly<Record<string, number>> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
};
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;

/** A request's query string. A value of the wrong kind is refused by name. */
export class Query {
  readonly #values: URLSearchParams;

  constructor(text: string) {
    this.#values = new URLSearchParams(text);
  }

  text(name: string, fallback: string = ""): string {
    return this.#values.get(name) || fallback;
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  /** Of a parameter that may be repeated. */
  all(name: string): string[] {
    return this.#values.getAll(name);
  }

  /** A flag with no value is set. */
  flag(name: string, fallback: boolean = false): boolean {
    const value = this.#values.get(name);
    if (value === null) return fallback;
    if (/^(|1|t|true)$/i.test(value)) return true;
    if (/^(0|f|false)$/i.test(value)) return false;
    throw this.#invalid(name, "true or false");
  }

  count(name: string): number | undefined {
    const value = this.text(name);
    if (value === "") return undefined;
    if (!/^\d{1,15}$/.test(value)) throw this.#invalid(name, "a whole number, 0 or more");
    return Number(value);
  }

  milliseconds(name: string): number | undefined {
    const value = this.text(name);
    if (value === "" || value === "0") return undefined;
    const parts = [...value.matchAll(DURATION_PART)];
    if (parts.map(([part]) => part).join("") !== value) throw this.#invalid(name, "a duration such as 30s");
    return parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
  }

  /** The first choice is the default. */
  choice<const Choice extends string>(name: string, choices: readonly [Choice, ...Choice[]]): Choice {
    const chosen = choices.find((choice) => choice === this.text(name, choices[0]));
    if (chosen === undefined) throw this.#invalid(name, choices.join(" or "));
    return chosen;
  }

  #invalid(name: string, expected: string): AccessError {
    return new AccessError(400, `The parameter "${name}" must be ${expected}, not ${JSON.stringify(this.text(name))}`);
  }
}
