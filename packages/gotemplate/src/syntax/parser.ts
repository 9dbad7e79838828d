import { errorAt } from "../errors.ts";
import { PipelineParser } from "./pipelines.ts";
import { Scope } from "./scope.ts";
import type { Branch, Node } from "./tree.ts";

const isBlank = (nodes: readonly Node[]): boolean => nodes.every((it) => it.type === "text" && it.text.trim() === "");

export class Parser extends PipelineParser {
  readonly templates = new Map<string, readonly Node[]>();
  #isInRange = false;

  /** Fills `templates`, where the text outside any `define` has the source's name. */
  parse(): void {
    const nodes: Node[] = [];
    while (!this.accept("eof")) {
      const { at } = this.peek();
      if (this.#acceptAction("define")) {
        const name = this.string("define clause");
        this.#close("define clause");
        this.#definition(name, at);
      } else nodes.push(this.#node());
    }
    this.#add(this.source.name, nodes, 0);
  }

  #isAction(keyword: string): boolean {
    return this.peek().type === "open" && this.peek(1).type === "word" && this.peek(1).text === keyword;
  }

  #acceptAction(keyword: string): boolean {
    return this.#isAction(keyword) && this.accept("open") && this.accept("word");
  }

  #close(context: string): void {
    if (!this.accept("close")) throw this.unexpected(this.peek(), context);
  }

  #end(context: string): void {
    if (!this.#acceptAction("end")) throw this.unexpected(this.peek(1), context);
    this.#close("end");
  }

  #add(name: string, nodes: readonly Node[], at: number): void {
    if (isBlank(this.templates.get(name) ?? [])) this.templates.set(name, nodes);
    else if (!isBlank(nodes)) throw errorAt(this.source, at, `multiple definition of template "${name}"`);
  }

  #definition(name: string, at: number): void {
    const outer = [this.variables, this.#isInRange] as const;
    [this.variables, this.#isInRange] = [new Scope(), false];
    const nodes = this.nested(() => this.#list("definition", at));
    this.#end("definition");
    [this.variables, this.#isInRange] = outer;
    this.#add(name, nodes, at);
  }

  /** Up to an `end` or an `else`. */
  #list(context: string, at: number): Node[] {
    const nodes: Node[] = [];
    while (!this.#isAction("end") && !this.#isAction("else")) {
      if (this.peek().type === "eof") throw errorAt(this.source, at, `unexpected EOF: this ${context} has no end`);
      nodes.push(this.#node());
    }
    return nodes;
  }

  #node(): Node {
    const { type, text, at } = this.take();
    if (type === "text") return { type, text, at };
    for (const keyword of ["if", "with", "range"] as const)
      if (this.accept("word", keyword)) return this.nested(() => this.#branch(keyword, at));
    for (const keyword of ["break", "continue"] as const) {
      if (!this.accept("word", keyword)) continue;
      this.#close(keyword);
      if (!this.#isInRange) throw errorAt(this.source, at, `${keyword} outside range`);
      return { type: keyword, at };
    }
    if (this.accept("word", "template")) {
      const name = this.string("template clause");
      return { type: "template", name, pipeline: this.accept("close") ? undefined : this.pipeline("template"), at };
    }
    if (!this.accept("word", "block")) return { type: "action", pipeline: this.pipeline("command"), at };
    const [name, pipeline] = [this.string("block clause"), this.pipeline("block clause")];
    this.#definition(name, at);
    return { type: "template", name, pipeline, at };
  }

  #branch(type: Branch["type"], at: number): Node {
    const [closeScope, wasInRange] = [this.variables.open(), this.#isInRange];
    const pipeline = this.pipeline(type);
    this.#isInRange ||= type === "range";
    const body = this.#list(type, at);
    this.#isInRange = wasInRange;
    const otherwise = this.#otherwise(type, at);
    closeScope();
    return { type, pipeline, body, otherwise, at };
  }

  #otherwise(type: Branch["type"], at: number): Node[] {
    let nodes: Node[] = [];
    if (this.#acceptAction("else")) {
      // `else if` and `else with` share the one `end`.
      if (type !== "range" && this.accept("word", type)) return [this.nested(() => this.#branch(type, at))];
      this.#close("else");
      nodes = this.#list(type, at);
    }
    this.#end(type);
    return nodes;
  }
}
