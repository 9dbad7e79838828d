/** A shorter value would blank out ordinary words and numbers. */
const SHORTEST = 4;
/** Secrets that rotate must not pile up for as long as a task lives. */
const MOST_REMEMBERED = 4096;
const HIDDEN = "<redacted>";

/** Remembers secrets, to take them out of messages that quote them. */
export class Concealer {
  readonly #secrets = new Set<string>();

  /** Takes each string and number within `value`. */
  add(value: unknown): void {
    if (typeof value === "object") for (const inner of valuesOf(value)) this.add(inner);
    else if (typeof value === "string" || typeof value === "number") {
      const text = `${value}`;
      // Messages quote a value as JSON, or show one line of it.
      for (const form of [text, JSON.stringify(text).slice(1, -1), ...text.split("\n")]) this.#remember(form.trim());
    }
  }

  /** A copy of plain data. */
  hideIn<T>(value: T): T {
    if (this.#secrets.size === 0) return value;
    return JSON.parse(JSON.stringify(value), (_key, inner) => (typeof inner === "string" ? this.#hide(inner) : inner));
  }

  #hide(text: string): string {
    const found = [...this.#secrets].filter((secret) => text.includes(secret));
    return found
      .sort((one, other) => other.length - one.length)
      .reduce((left, secret) => left.replaceAll(secret, HIDDEN), text);
  }

  #remember(text: string): void {
    if (text.length < SHORTEST || text === "true" || text === "false") return;
    this.#secrets.delete(text);
    this.#secrets.add(text);
    const [oldest = ""] = this.#secrets;
    if (this.#secrets.size > MOST_REMEMBERED) this.#secrets.delete(oldest);
  }
}

function valuesOf(container: object | null): Iterable<unknown> {
  return container instanceof Map ? container.values() : Object.values(container ?? {});
}
