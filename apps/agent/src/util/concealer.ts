/** A shorter value would blank out ordinary words and numbers. */
const SHORTEST = 4;
/** Secrets that rotate must not pile up for as long as a task lives. */
const MOST_REMEMBERED = 4096;
const LONGEST_QUOTED = 200;
const HIDDEN = "<redacted>";

/** Remembers secrets, to take them out of messages that quote them. */
export class Concealer {
  readonly #secrets = new Set<string>();

  /** Takes each string and number within `value`. */
  add(value: unknown): void {
    if (typeof value === "object") for (const inner of valuesOf(value)) this.add(inner);
    else if (typeof value === "string" || typeof value === "number") {
      const text = `${value}`;
      // Messages quote a value as JSON or in a URL, or show one line of it.
      const escaped = [JSON.stringify(text).slice(1, -1), encodeURIComponent(`${Buffer.from(text)}`)];
      for (const form of [text, ...escaped, ...text.split("\n")]) this.#remember(form.trim());
    }
  }

  /** A copy of plain data. */
  hideIn<T>(value: T): T {
    if (this.#secrets.size === 0) return value;
    return JSON.parse(JSON.stringify(value), (_key, inner) => (typeof inner === "string" ? this.#hide(inner) : inner));
  }

  #hide(text: string): string {
    const found = [...this.#secrets].filter((secret) => text.includes(secret));
    const left = found
      .sort((one, other) => other.length - one.length)
      .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
    const parts = left.split("...");
    return parts.map((part, index) => (index < parts.length - 1 ? this.#hideCutOff(part) : part)).join("...");
  }

  /** A long quotation is cut short, perhaps within a secret. */
  #hideCutOff(text: string): string {
    for (let start = Math.max(0, text.length - LONGEST_QUOTED); start <= text.length - SHORTEST; start++) {
      const end = text.slice(start);
      for (const secret of this.#secrets) if (secret.startsWith(end)) return text.slice(0, start) + HIDDEN;
    }
    return text;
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
