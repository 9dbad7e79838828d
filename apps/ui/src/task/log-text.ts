const LONGEST_LINE = 2000;
export const MOST_MATCHES = 1000;

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are a terminal's colours and movements
export const withoutEscapes = (text: string): string => text.replace(/\x1b\[[\d;?]*[A-Za-z]/g, "");

export function patternOf(wanted: string): RegExp {
  return new RegExp(wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
}

/** Finds the lines that hold a text, in a log of any length, and keeps the last of them. */
export class LineSearch {
  count = 0;
  readonly #pattern: RegExp;
  #lines: string[] = [];
  #rest = "";

  constructor(wanted: string) {
    this.#pattern = patternOf(wanted);
  }

  get lines(): string[] {
    return this.#lines.slice(-MOST_MATCHES);
  }

  add(piece: string): void {
    const text = this.#rest + piece;
    const end = text.lastIndexOf("\n") + 1;
    this.#search(text.slice(0, end));
    this.#rest = text.slice(end);
    if (this.#rest.length < 100 * LONGEST_LINE) return;
    // A line with no end is searched in parts, which overlap unless one has matched.
    const before = this.count;
    this.#search(`${this.#rest}\n`);
    this.#rest = this.count > before ? "" : this.#rest.slice(-LONGEST_LINE);
  }

  #search(lines: string): void {
    const text = withoutEscapes(lines);
    for (let found = this.#pattern.exec(text); found; found = this.#pattern.exec(text)) {
      const end = text.indexOf("\n", found.index);
      const start = Math.max(text.lastIndexOf("\n", found.index) + 1, found.index - LONGEST_LINE / 2);
      this.count++;
      this.#lines.push(text.slice(start, Math.min(end, start + LONGEST_LINE)));
      this.#pattern.lastIndex = end + 1;
    }
    if (this.#lines.length > 2 * MOST_MATCHES) this.#lines = this.lines;
  }
}
