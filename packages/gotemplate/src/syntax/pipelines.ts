import { DEFAULT_LIMITS, errorAt, type Source, type TemplateError } from "../errors.ts";
import type { Token } from "./lexer.ts";
import { charOf, numberOf, stringOf } from "./literals.ts";
import { Scope } from "./scope.ts";
import type { Command, Operand, Pipeline } from "./tree.ts";

const KEYWORDS = new Set(["block", "break", "continue", "define", "else", "end", "if", "range", "template", "with"]);
const isConstant = ({ type }: Operand): boolean => ["dot", "nil", "literal", "number"].includes(type);

/** Reads what is inside an action. */
export class PipelineParser {
  /** Where each function is first named. */
  readonly functions = new Map<string, number>();
  protected variables = new Scope();
  protected readonly source: Source;
  readonly #tokens: readonly Token[];
  #next = 0;
  #depth = 0;

  constructor(source: Source, tokens: readonly Token[]) {
    this.source = source;
    this.#tokens = tokens;
  }

  protected peek(ahead = 0): Token {
    return this.#tokens[Math.min(this.#next + ahead, this.#tokens.length - 1)] as Token;
  }

  protected take(): Token {
    const token = this.peek();
    this.#next++;
    return token;
  }

  protected accept(type: Token["type"], text?: string): boolean {
    const token = this.peek();
    const matches = token.type === type && (text === undefined || token.text === text);
    if (matches) this.#next++;
    return matches;
  }

  protected unexpected(token: Token, context: string): TemplateError {
    return errorAt(this.source, token.at, `unexpected ${JSON.stringify(token.text.slice(0, 20))} in ${context}`);
  }

  protected nested<T>(parse: () => T): T {
    const { depth } = DEFAULT_LIMITS;
    if (++this.#depth > depth)
      throw errorAt(this.source, this.peek().at, `nested deeper than the limit of ${depth} levels`, "depth");
    const result = parse();
    this.#depth--;
    return result;
  }

  protected string(context: string): string {
    const token = this.take();
    if (token.type !== "string") throw this.unexpected(token, context);
    return this.#valid(token, stringOf(token.text));
  }

  protected pipeline(context: string, isInParentheses = false): Pipeline {
    const { at } = this.peek();
    const declared = this.#declarations(context);
    const commands: Command[] = [];
    while (!(isInParentheses ? this.accept("sign", ")") : this.accept("close"))) {
      const command = this.#command(context);
      if (commands.length > 0 && isConstant(command.head))
        throw errorAt(this.source, command.head.at, `non executable command in pipeline stage ${commands.length + 1}`);
      commands.push(command);
    }
    if (commands.length === 0) throw errorAt(this.source, at, `missing value for ${context}`);
    return { ...declared, commands };
  }

  #declarations(context: string): Omit<Pipeline, "commands"> {
    const variables: string[] = [];
    while (this.peek().type === "variable" && this.peek(1).type === "sign" && /[=,]/.test(this.peek(1).text)) {
      const [{ text: name, at }, { text: sign }] = [this.take(), this.take()];
      variables.push(name);
      this.variables.declare(name);
      if (sign !== ",") return { variables, assigns: sign === "=" };
      if (context !== "range" || variables.length > 1)
        throw errorAt(this.source, at, `too many declarations in ${context}`);
      if (this.peek().type !== "variable") throw errorAt(this.source, at, "range can only initialize variables");
    }
    return { variables, assigns: false };
  }

  #command(context: string): Command {
    const head = this.#operand(context);
    const args: Operand[] = [];
    while (!this.accept("sign", "|")) {
      const token = this.peek();
      if (token.type === "close" || token.text === ")") break;
      if (!token.followsSpace) throw this.unexpected(token, "operand");
      args.push(this.#operand("operand"));
    }
    return { head, args };
  }

  #operand(context: string): Operand {
    const first = this.peek();
    const isField = (token: Token): boolean => token.type === "field" && token.text !== ".";
    const names = isField(first) ? [this.take().text.slice(1)] : [];
    const of: Operand = names.length > 0 ? { type: "dot", at: first.at } : this.#term(context);
    while (isField(this.peek()) && !this.peek().followsSpace) {
      if (names.length === 0 && isConstant(of)) throw this.unexpected(this.peek(), "operand");
      names.push(this.take().text.slice(1));
    }
    return names.length > 0 ? { type: "fields", of, names, at: first.at } : of;
  }

  #term(context: string): Operand {
    const token = this.peek();
    const { type, text, at } = token;
    if (type === "string") return { type: "literal", value: this.string(context), at };
    this.take();
    if (type === "field") return { type: "dot", at };
    if (type === "number" || type === "char")
      return { type: "number", constant: this.#valid(token, type === "char" ? charOf(text) : numberOf(text)), at };
    if (type === "variable") {
      if (!this.variables.has(text)) throw errorAt(this.source, at, `undefined variable "${text}"`);
      return { type, name: text, at };
    }
    if (type === "sign" && text === "(")
      return { type: "pipeline", pipeline: this.nested(() => this.pipeline("parenthesized pipeline", true)), at };
    if (type !== "word" || KEYWORDS.has(text)) throw this.unexpected(token, context);
    if (text === "nil") return { type: "nil", at };
    if (text === "true" || text === "false") return { type: "literal", value: text === "true", at };
    if (!this.functions.has(text)) this.functions.set(text, at);
    return { type: "function", name: text, at };
  }

  #valid<T>({ type, text, at }: Token, value: T | undefined): T {
    if (value === undefined) throw errorAt(this.source, at, `illegal ${type} syntax: ${text.slice(0, 40)}`);
    return value;
  }
}
