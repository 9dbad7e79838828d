import { type Place, quote, suggest } from "../diagnostics.ts";
import { normalize } from "../values/text.ts";
import { expression, loop } from "./expression.ts";
import type { Scanner } from "./scanner.ts";
import type { Expression, Loop, TemplatePart } from "./tree.ts";

type Text = { readonly kind: "text"; text: string };
type Closer = Place & { readonly kind: "else" | "endif" | "endfor" };
type Token =
  | Text
  | Closer
  | { readonly kind: "value"; readonly value: Expression }
  | (Place & { readonly kind: "if"; readonly condition: Expression })
  | (Place & { readonly kind: "for"; readonly header: Loop });

const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\" };
const QUOTED_RUN = /[^"\\$%\n]+/y;
const HEREDOC_RUN = /[^$%\n]+/y;
const ESCAPED_OPENER = /\$\$\{|%%\{/y;
const OPENER = /[$%]\{~?/y;

/** A string in double quotes. The cursor is on the opening one. */
export function quoted(scanner: Scanner): Expression {
  const place = { source: scanner.source, start: scanner.at++ };
  const tokens = new Tokens(scanner);
  for (let char = scanner.text[scanner.at]; char !== '"'; char = scanner.text[scanner.at]) {
    if (char === undefined || char === "\n") {
      throw scanner.error("This string has no closing quote. For several lines, use a heredoc.", place.start);
    }
    if (char === "\\") tokens.addText(escapeSequence(scanner));
    else tokens.read(QUOTED_RUN);
  }
  scanner.at++;
  return assemble(scanner, tokens.finish(), place);
}

export function escapeSequence(scanner: Scanner): string {
  const start = scanner.at;
  const written = scanner.match(/\\(?:[nrt"\\]|u[\da-fA-F]{4}|U[\da-fA-F]{8})/y);
  if (written === undefined) throw scanner.error('This is not an escape sequence. For a backslash, write "\\\\".');
  if (written.length === 2) return ESCAPES[written.charAt(1)] ?? "";
  const code = Number.parseInt(written.slice(2), 16);
  if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) throw scanner.error("There is no such character.", start);
  return String.fromCodePoint(code);
}

/** `<<NAME` or `<<-NAME`, up to the end of the line that holds only that name. */
export function heredoc(scanner: Scanner): Expression {
  const { text } = scanner;
  const place = { source: scanner.source, start: scanner.at };
  const indented = scanner.match(/<<-?/y) === "<<-";
  const marker = scanner.expectName('a marker such as EOT after "<<"');
  if (scanner.match(/[ \t]*\n/y) === undefined) throw scanner.unexpected("a new line after the heredoc's marker");
  const tokens = new Tokens(scanner);
  for (;;) {
    const newline = text.indexOf("\n", scanner.at);
    const lineEnd = newline < 0 ? text.length : newline;
    if (text.slice(scanner.at, lineEnd).trim() === marker) {
      scanner.at = lineEnd;
      return assemble(scanner, indented ? unindent(tokens.finish()) : tokens.finish(), place);
    }
    while (scanner.at < text.length && text[scanner.at] !== "\n") tokens.read(HEREDOC_RUN);
    if (scanner.at++ >= text.length) throw scanner.error(`This heredoc has no closing ${marker}.`, place.start);
    scanner.count();
    tokens.endLine();
  }
}

/** Text is kept line by line, because `~` and `<<-` work on one line's text at a time. */
class Tokens {
  readonly #scanner: Scanner;
  readonly #tokens: Token[] = [];
  #text = "";
  #trimNext = false;

  constructor(scanner: Scanner) {
    this.#scanner = scanner;
  }

  addText(text: string): void {
    this.#text += text;
  }

  endLine(): void {
    this.#text += "\n";
    this.finish();
  }

  finish(): Token[] {
    if (this.#text) this.#tokens.push({ kind: "text", text: this.#trimNext ? this.#text.trimStart() : this.#text });
    this.#text = "";
    this.#trimNext = false;
    return this.#tokens;
  }

  /** Reads a run of plain text, or one `${...}` or `%{...}`. */
  read(run: RegExp): void {
    const scanner = this.#scanner;
    const start = scanner.at;
    const plain = scanner.match(run) ?? scanner.match(ESCAPED_OPENER)?.slice(1);
    const opener = plain === undefined ? scanner.match(OPENER) : undefined;
    if (opener === undefined) {
      this.#text += plain ?? scanner.text[scanner.at++];
      return;
    }
    const previous = this.finish().at(-1);
    if (opener.endsWith("~") && previous?.kind === "text") previous.text = previous.text.trimEnd();
    scanner.nested(true, () => {
      const isValue = opener.startsWith("$");
      this.#tokens.push(isValue ? { kind: "value", value: expression(scanner) } : directive(scanner, start));
      this.#trimNext = scanner.take("~}");
      if (this.#trimNext || scanner.take("}")) return;
      throw scanner.unexpected('"}"', ` To keep this as text, as for a shell, write "${opener[0]}${opener[0]}{".`);
    });
  }
}

function directive(scanner: Scanner, start: number): Token {
  const place = { ...scanner.place(), start };
  const word = scanner.name() ?? "";
  if (word === "if") return { kind: word, ...place, condition: expression(scanner) };
  if (word === "for") return { kind: word, ...place, header: loop(scanner) };
  if (word === "else" || word === "endif" || word === "endfor") return { kind: word, ...place };
  const advice = suggest(word, ["if", "for", "else", "endif", "endfor"]) || ' To keep this as text, write "%%{".';
  throw scanner.error(`${quote(word)} is not a template directive.${advice}`, start);
}

/** Removes the indentation that all lines share. Blank lines neither count nor change. */
function unindent(tokens: Token[]): Token[] {
  const lineStarts: Text[] = [];
  let shared = Number.POSITIVE_INFINITY;
  let atLineStart = true;
  for (const token of tokens) {
    const text = token.kind === "text" ? token.text : "";
    const rest = text.trimStart();
    if (atLineStart && !(rest === "" && text.endsWith("\n"))) {
      shared = Math.min(shared, text.length - rest.length);
      if (token.kind === "text") lineStarts.push(token);
    }
    atLineStart = text.endsWith("\n");
  }
  for (const token of lineStarts) token.text = token.text.slice(shared);
  return tokens;
}

function assemble(scanner: Scanner, tokens: readonly Token[], { source, start }: Place): Expression {
  if (tokens.every((token) => token.kind === "text")) {
    return { kind: "literal", source, start, value: normalize(tokens.map((token) => token.text).join("")) };
  }
  // "${x}" alone is x itself, whatever its type.
  if (tokens.length === 1 && tokens[0]?.kind === "value")
    return { kind: "group", source, start, inner: tokens[0].value };
  const { parts, closer } = section(scanner, tokens.values());
  if (closer) throw scanner.error(`This "${closer.kind}" belongs to no directive.`, closer.start);
  return { kind: "template", source, start, parts };
}

function section(scanner: Scanner, tokens: Iterator<Token>): { parts: TemplatePart[]; closer?: Closer } {
  const parts: TemplatePart[] = [];
  const inner = (): ReturnType<typeof section> => scanner.nested(true, () => section(scanner, tokens));
  for (let next = tokens.next(); !next.done; next = tokens.next()) {
    const token = next.value;
    if (token.kind === "text") {
      parts.push(typeof parts.at(-1) === "string" ? `${parts.pop()}${token.text}` : token.text);
    } else if (token.kind === "value") {
      parts.push(token.value);
    } else if (token.kind === "if") {
      const first = inner();
      const second = first.closer?.kind === "else" ? inner() : { parts: [], closer: first.closer };
      if (second.closer?.kind !== "endif") throw scanner.error('This "if" has no "%{endif}".', token.start);
      parts.push({ ...token, whenTrue: first.parts, whenFalse: second.parts });
    } else if (token.kind === "for") {
      const body = inner();
      if (body.closer?.kind !== "endfor") throw scanner.error('This "for" has no "%{endfor}".', token.start);
      parts.push({ kind: "repeat", source: token.source, start: token.start, ...token.header, body: body.parts });
    } else {
      return { parts, closer: token };
    }
  }
  return { parts };
}
