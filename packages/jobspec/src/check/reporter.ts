import { quote, suggest } from "@cgwarden/hcl/internal";
import { type Problems, placeOf } from "../problems.ts";

/** Reports problems within one job, group or task, which each message names. */
export class Reporter {
  readonly #problems: Problems;
  readonly #subject: string;
  readonly #owner: object;

  constructor(problems: Problems, owner: object, subject = "") {
    this.#problems = problems;
    this.#subject = subject;
    this.#owner = owner;
  }

  within(kind: "group" | "task", owner: { readonly Name: string }): Reporter {
    const subject = this.#subject ? `${this.#subject}, ${kind}` : kind === "group" ? "Group" : "Task";
    return new Reporter(this.#problems, owner, `${subject} ${quote(owner.Name)}`);
  }

  /** Points at the field if it was written, else at the nearest block that was. */
  report(object: object, field: string | undefined, message: string): void {
    this.#problems.add(`${this.#subject || "Job"}: ${message}`, placeOf(object, field) ?? placeOf(this.#owner));
  }

  check(holds: unknown, object: object, field: string | undefined, message: string): void {
    if (!holds) this.report(object, field, message);
  }

  atLeast<Key extends string>(
    object: { readonly [K in Key]?: number | null },
    field: Key,
    name: string,
    least: number,
  ): void {
    const value = object[field] ?? least;
    if (value < least) this.report(object, field, `${name} must be at least ${least}, not ${value}.`);
  }

  atLeastTime<Key extends string>(
    object: { readonly [K in Key]: number | null },
    field: Key,
    name: string,
    least: number,
  ): void {
    const value = object[field] ?? least;
    if (value < least)
      this.report(object, field, `${name} must be at least ${formatDuration(least)}, not ${formatDuration(value)}.`);
  }

  oneOf<Key extends string>(
    object: { readonly [K in Key]: string },
    field: Key,
    name: string,
    allowed: readonly string[],
  ): void {
    const value = object[field];
    if (allowed.includes(value)) return;
    this.report(
      object,
      field,
      `${name} must be one of ${allowed.join(", ")}, not ${quote(value)}.${suggest(value, allowed)}`,
    );
  }

  /** Reports each item whose `field` repeats an earlier one's. */
  distinct<Key extends string>(items: readonly { readonly [K in Key]: string }[], field: Key, name: string): void {
    const seen = new Set<string>();
    for (const item of items) {
      if (seen.has(item[field])) this.report(item, field, `the ${name} ${quote(item[field])} is used twice.`);
      seen.add(item[field]);
    }
  }
}

const UNITS = [
  ["h", 3600e9],
  ["m", 60e9],
  ["s", 1e9],
  ["ms", 1e6],
] as const;

export function formatDuration(nanos: number): string {
  const [unit, size] = UNITS.find(([, size]) => nanos % size === 0) ?? ["ns", 1];
  return nanos === 0 ? "0s" : `${nanos / size}${unit}`;
}
