import { errorAt, type HclError, type Place, quote, type Source } from "../diagnostics.ts";
import { LIMITS } from "../limits.ts";
import { type Num, parseNumber } from "../values/number.ts";
import type { Reference } from "./tree.ts";

const ASCII_NAME = /[A-Za-z_][\w-]*/y;
// As text, because a literal would build its Unicode tables on every start.
const NAME = String.raw`[\p{ID_Start}_][\p{ID_Continue}-]*`;
let unicodeName: RegExp | undefined;

/** Characters that arrive by pasting from a web page or a word processor, and habits from other languages. */
const HINTS: readonly (readonly [RegExp, string])[] = [
  [/[“”‘’„]/, ' Use straight double quotes (") in place of curly ones.'],
  [/'/, " Strings take double quotes."],
  [/`/, " Remove any Markdown fence; strings take double quotes."],
  [/\p{Cc}/u, " It is a control character, as in a terminal's colour codes."],
  [/;/, " Use a new line in place of a semicolon."],
  [/[\u00a0\u2000-\u200f\u202f\u3000\ufeff]/, " It is an invisible character or a special space: retype it."],
];

/** A cursor over a source, with the checks that every parser shares. */
export class Scanner {
  readonly source: Source;
  readonly text: string;
  at = 0;
  /** Inside brackets a line end is only space. */
  multiline = false;
  references: Reference[] = [];
  #depth = 0;
  #items = 0;

  constructor(source: Source) {
    this.source = source;
    this.text = source.text;
  }

  /** Skips space and comments, and gives the next character: `""` at the end. */
  peek(multiline = this.multiline): string {
    const { text } = this;
    for (;;) {
      const char = text.charAt(this.at);
      if (char === " " || char === "\t" || char === "\r" || (char === "\n" && multiline)) {
        this.at++;
      } else if (char === "#" || (char === "/" && text[this.at + 1] === "/")) {
        const end = text.indexOf("\n", this.at);
        this.at = end < 0 ? text.length : end;
      } else if (char === "/" && text[this.at + 1] === "*") {
        const end = text.indexOf("*/", this.at + 2);
        if (end < 0) throw this.error('This comment has no closing "*/".');
        this.at = end + 2;
      } else {
        return char;
      }
    }
  }

  /** The place of the next item, which counts towards the limit. */
  place(): Place {
    this.peek();
    this.count();
    return { source: this.source, start: this.at };
  }

  count(): void {
    if (++this.#items > LIMITS.syntaxItems) {
      throw this.error(`The file has more than the limit of ${LIMITS.syntaxItems} items.`);
    }
  }

  take(token: string): boolean {
    this.peek();
    if (!this.text.startsWith(token, this.at)) return false;
    this.at += token.length;
    return true;
  }

  expect(token: string, wanted = quote(token)): void {
    if (!this.take(token)) throw this.unexpected(wanted);
  }

  /** Takes what a sticky pattern matches right here, skipping nothing. */
  match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return undefined;
    const found = this.text.slice(this.at, pattern.lastIndex);
    this.at = pattern.lastIndex;
    return found;
  }

  name(): string | undefined {
    this.peek();
    const start = this.at;
    const ascii = this.match(ASCII_NAME);
    if (!(this.text.charCodeAt(this.at) > 127)) return ascii;
    this.at = start;
    unicodeName ??= new RegExp(NAME, "uy");
    return this.match(unicodeName);
  }

  expectName(wanted: string): string {
    const name = this.name();
    if (name === undefined) throw this.unexpected(wanted);
    return name;
  }

  keyword(word: string): boolean {
    const start = this.at;
    if (this.name() === word) return true;
    this.at = start;
    return false;
  }

  number(pattern: RegExp): Num | undefined {
    const start = this.at;
    const digits = this.match(pattern);
    if (digits === undefined) return undefined;
    const value = parseNumber(digits);
    if (value === undefined) throw this.error("This number is too large or too long.", start);
    return value;
  }

  nested<T>(multiline: boolean, parse: () => T): T {
    if (++this.#depth > LIMITS.nesting) throw this.error(`This is nested deeper than the limit of ${LIMITS.nesting}.`);
    const outer = this.multiline;
    this.multiline = multiline;
    const result = parse();
    this.multiline = outer;
    this.#depth--;
    return result;
  }

  /** Items between brackets, with commas between them and perhaps one after. The cursor is past the opening one. */
  commaSeparated<T>(close: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.take(close)) {
      items.push(item());
      if (this.peek() !== close) this.expect(",", `"," or ${quote(close)}`);
    }
    return items;
  }

  error(message: string, start = this.at): HclError {
    return errorAt({ source: this.source, start }, message);
  }

  unexpected(wanted: string, advice = ""): HclError {
    const code = this.text.codePointAt(this.at);
    if (code === undefined) return this.error(`Expected ${wanted}, but the file ends.${advice}`);
    if (code === 10) return this.error(`Expected ${wanted}, but the line ends.${advice}`);
    const char = String.fromCodePoint(code);
    const shown = code > 126 ? `${quote(char)} (U+${code.toString(16).toUpperCase().padStart(4, "0")})` : quote(char);
    const hint = HINTS.find(([pattern]) => pattern.test(char))?.[1] ?? advice;
    return this.error(`Expected ${wanted}, but found ${shown}.${hint}`);
  }
}
