import { quote, suggest } from "@cgwarden/hcl/internal";
import type { Reporter } from "../check/reporter.ts";
import type { Block } from "../job.ts";
import { LargeInteger } from "../large-integer.ts";
import { wholeNumber } from "../parse/json.ts";
import { isFields } from "../schema/fields.ts";

/** Typed access to a free-form block. A setting that is absent or wrong reads as `undefined`; a wrong one is reported. */
export class Settings {
  readonly #block: Block;
  readonly #reporter: Reporter;
  readonly #fill: (text: string) => string;

  constructor(block: Block, reporter: Reporter, fill: (text: string) => string) {
    this.#block = block;
    this.#reporter = reporter;
    this.#fill = fill;
  }

  refuse(name: string, problem: string): undefined {
    this.#reporter.report(this.#block, name, `${name} ${problem}.`.replace(/\?\.$/, "?"));
    return undefined;
  }

  allowOnly(names: readonly string[], owner: string): void {
    for (const name of Object.keys(this.#block)) {
      if (name === "dynamic") this.refuse(name, "blocks are not expanded inside config. Write name = [for ...]");
      else if (!names.includes(name))
        this.#reporter.report(this.#block, name, `${owner} has no ${quote(name)}.${suggest(name, names)}`);
    }
  }

  has(name: string): boolean {
    return (this.#block[name] ?? undefined) !== undefined;
  }

  text(name: string): string | undefined {
    return this.has(name) ? this.#asText(name, this.#block[name], "must be text") : undefined;
  }

  texts(name: string): string[] | undefined {
    const value = this.#block[name];
    if (!Array.isArray(value))
      return this.has(name) ? this.refuse(name, 'must be a list, such as ["a", "b"]') : undefined;
    return value.flatMap((item) => this.#asText(name, item, "must hold only text") ?? []);
  }

  integer(name: string, least: number, most: number): number | undefined {
    const value = this.#block[name];
    const number = wholeNumber(typeof value === "string" ? this.#fill(value) : value);
    if (!this.has(name) || (number !== undefined && number >= least && number <= most)) return number;
    const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
    return this.refuse(name, `must be a whole number ${range}, not ${JSON.stringify(value).slice(0, 80)}`);
  }

  bool(name: string): boolean | undefined {
    const text = this.text(name);
    if (text === "true" || text === "false") return text === "true";
    return text === undefined ? undefined : this.refuse(name, `must be true or false, not ${quote(text)}`);
  }

  /** Keys and values, from blocks or a map. `read` gets the block and one key as written. */
  map<T>(name: string, read: (block: Settings, key: string) => T | undefined): Record<string, T> | undefined {
    if (!this.has(name)) return undefined;
    const entries = this.blocks(name).flatMap((block) =>
      Object.keys(block.#block).map((key) => [this.#fill(key), read(block, key)] as const),
    );
    return Object.fromEntries(entries.filter((entry): entry is [string, T] => entry[1] !== undefined));
  }

  /** An inner block that may be given once, with only these settings. */
  block(name: string, names: readonly string[]): Settings | undefined {
    const [first, second] = this.blocks(name);
    if (second) this.refuse(name, "may be given only once");
    first?.allowOnly(names, name);
    return first;
  }

  isList(name: string): boolean {
    return Array.isArray(this.#block[name]);
  }

  /** Inner blocks: a list of maps from HCL, or perhaps a lone map from JSON. */
  blocks(name: string): Settings[] {
    const items = this.has(name) ? [this.#block[name]].flat() : [];
    if (!items.every(isFields)) return this.refuse(name, "must be a block") ?? [];
    return items.map((item) => new Settings(item, this.#reporter, this.#fill));
  }

  #asText(name: string, value: unknown, problem: string): string | undefined {
    if (value instanceof LargeInteger) return value.digits;
    if (typeof value === "number" || typeof value === "bigint" || typeof value === "boolean") return `${value}`;
    if (typeof value !== "string") return this.refuse(name, problem);
    const text = this.#fill(value);
    return text.includes("\0") ? this.refuse(name, "cannot hold a null character") : text;
  }
}
