import { malformed, type Token, tokenize } from "./tokens.ts";

export type Path = readonly string[];

export interface Comparison {
  readonly kind: "equals" | "contains" | "matches" | "empty" | "nil";
  readonly path: Path;
  readonly value: string;
}

export interface Loop {
  readonly kind: "any" | "all";
  readonly path: Path;
  /** One name is a list's item, or a map's key. Two are the index or key, and the value. */
  readonly names: readonly string[];
  readonly body: Expression;
}

export type Expression =
  | Comparison
  | Loop
  | { readonly kind: "and" | "or"; readonly terms: readonly Expression[] }
  | { readonly kind: "not"; readonly term: Expression };

const DEEPEST = 32;

/** Reads the language of go-bexpr, in which Nomad's filters are written. */
export function parseFilter(filter: string): Expression {
  const parser = new Parser(filter);
  const expression = parser.alternatives(0);
  parser.finish();
  return expression;
}

class Parser {
  readonly #tokens: Token[];
  readonly #end: Token;
  #at = 0;

  constructor(filter: string) {
    this.#tokens = tokenize(filter);
    this.#end = { kind: "end", text: "", position: filter.length };
  }

  alternatives(depth: number): Expression {
    return this.#joined("or", () => this.#joined("and", () => this.#term(depth)));
  }

  finish(): void {
    if (this.#peek().kind !== "end") throw this.#expected('"and", "or" or the end');
  }

  #joined(kind: "and" | "or", read: () => Expression): Expression {
    const terms: [Expression, ...Expression[]] = [read()];
    while (this.#take(kind)) terms.push(read());
    return terms.length === 1 ? terms[0] : { kind, terms };
  }

  #term(depth: number): Expression {
    if (depth > DEEPEST) throw malformed(this.#peek().position, `it is nested more than ${DEEPEST} levels deep`);
    if (this.#take("not")) return { kind: "not", term: this.#term(depth + 1) };
    if (this.#take("(")) return this.#inner(depth, ")");
    for (const kind of ["any", "all"] as const) if (this.#take(kind)) return this.#loop(kind, depth);
    return this.#comparison();
  }

  #inner(depth: number, closer: string): Expression {
    const inner = this.alternatives(depth + 1);
    this.#need(closer);
    return inner;
  }

  #loop(kind: Loop["kind"], depth: number): Loop {
    const path = this.#path();
    this.#need("as");
    const name = (): string => (this.#take("_") ? "_" : this.#next("a name", "word"));
    const names = [name()];
    if (this.#take(",")) names.push(name());
    if (names[0] === names[1]) throw malformed(this.#peek().position, "the two names before this must differ");
    this.#need("{");
    return { kind, path, names, body: this.#inner(depth, "}") };
  }

  #comparison(): Expression {
    const start = this.#at;
    const value = this.#value("a field or a value");
    const isAbsent = this.#take("not");
    if (this.#take("in")) return negated(isAbsent, { kind: "contains", path: this.#path(), value });
    this.#at = start;
    const path = this.#path();
    if (this.#take("==")) return { kind: "equals", path, value: this.#value() };
    if (this.#take("!=")) return negated(true, { kind: "equals", path, value: this.#value() });
    const isState = this.#take("is");
    const isNegated = this.#take("not");
    for (const kind of isState ? (["empty", "nil"] as const) : (["contains", "matches"] as const)) {
      if (this.#take(kind)) return negated(isNegated, { kind, path, value: isState ? "" : this.#value() });
    }
    throw this.#expected(isState ? '"empty" or "nil"' : "==, !=, in, contains, matches or is");
  }

  /** A bare word stands for itself. */
  #value(what: string = "a value"): string {
    return this.#peek().kind === "word" ? this.#path().join(".") : this.#next(what, "string", "number");
  }

  #path(): Path {
    const { kind, text } = this.#peek();
    if (kind === "string" && text.startsWith("/")) {
      const steps = this.#next("a JSON pointer", "string").split("/").slice(1);
      return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    }
    const path = [this.#next("a field", "word")];
    for (;;) {
      if (this.#take(".")) path.push(this.#next("a field", "word", "number"));
      else if (this.#take("[")) {
        path.push(this.#next("a quoted key", "string"));
        this.#need("]");
      } else return path;
    }
  }

  #peek(): Token {
    return this.#tokens[this.#at] ?? this.#end;
  }

  #take(text: string): boolean {
    const token = this.#peek();
    if (token.kind === "string" || token.text !== text) return false;
    this.#at++;
    return true;
  }

  #need(text: string): void {
    if (!this.#take(text)) throw this.#expected(`"${text}"`);
  }

  #next(what: string, ...kinds: Token["kind"][]): string {
    const { kind, text } = this.#peek();
    if (!kinds.includes(kind)) throw this.#expected(what);
    this.#at++;
    return text;
  }

  #expected(what: string): Error {
    const { kind, text, position } = this.#peek();
    return malformed(position, `expected ${what}, but found ${kind === "end" ? "the end" : JSON.stringify(text)}`);
  }
}

function negated(isNegated: boolean, term: Expression): Expression {
  return isNegated ? { kind: "not", term } : term;
}
