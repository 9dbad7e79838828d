/** Cutting out a shorter value, such as `false`, would garble the text, and show the value by where it was cut. */
const SHORTEST = 6;
const MOST_KEPT = 1024;

/** Remembers secrets, to cut them out of text that others will read. */
export class Concealer {
  readonly #secrets = new Set<string>();

  /** Takes each string within `value`. */
  add(value: unknown): void {
    if (typeof value === "object" && value !== null) for (const part of Object.values(value)) this.add(part);
    if (typeof value !== "string" || value.length < SHORTEST) return;
    this.#secrets.delete(value);
    this.#secrets.add(value);
    if (this.#secrets.size > MOST_KEPT) this.#secrets.delete(this.#secrets.values().next().value ?? "");
  }

  /** A copy of plain data without the secrets, also where they are quoted as JSON. */
  hideIn<T>(value: T): T {
    const forms = [...this.#secrets]
      .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])
      .sort((a, b) => b.length - a.length);
    return JSON.parse(JSON.stringify(value), (_key, part: unknown) =>
      typeof part === "string" ? forms.reduce((text, form) => text.replaceAll(form, "<redacted>"), part) : part,
    );
  }
}
