import { rejoin } from "./bytes.ts";
import { Evaluator, type Settings } from "./evaluate.ts";
import { printable } from "./format/value.ts";
import type { Branch, Node } from "./syntax/tree.ts";
import { GoFunction, isList, isTrue, sortedEntries, typeName, type Value } from "./values.ts";

type Jump = "break" | "continue" | undefined;

function* upTo(count: bigint): Iterable<[Value, Value]> {
  for (let index = 0n; index < count; index++) yield [index, index];
}

function* numbered(list: readonly Value[]): Iterable<[Value, Value]> {
  for (const [index, item] of list.entries()) yield [BigInt(index), item];
}

/** One rendering: walks the actions and gathers the text. */
export class Renderer extends Evaluator {
  readonly #templates: ReadonlyMap<string, readonly Node[]>;
  readonly #main: string;
  #output = "";

  constructor(settings: Settings, templates: ReadonlyMap<string, readonly Node[]>) {
    super(settings);
    this.#templates = templates;
    this.#main = settings.source.name;
  }

  start(data: Value): string {
    try {
      return rejoin(this.render(this.#main, data ?? undefined));
    } catch (error) {
      // The engine's own limits, met by a function on a map that holds itself, say.
      if (error instanceof RangeError && /call stack/.test(error.message))
        throw this.error("a value holds itself, or is nested past the limit on depth", "depth");
      if (error instanceof RangeError && /^Invalid (string|array) length/.test(error.message))
        this.reserve(Number.POSITIVE_INFINITY);
      throw error;
    }
  }

  render(name: string, data: Value): string {
    const before = this.#output;
    this.#output = "";
    this.#template(name, data);
    const text = this.#output;
    this.#output = before;
    return text;
  }

  #template(name: string, dot: Value): void {
    const nodes = this.#templates.get(name);
    if (!nodes) throw this.error(`template "${name}" not defined`);
    const outer = this.variables;
    this.variables = [{ name: "$", value: dot }];
    this.#list(dot, nodes);
    this.variables = outer;
  }

  #write(text: string): void {
    this.reserve(this.#output.length + text.length);
    this.#output += text;
  }

  #list(dot: Value, nodes: readonly Node[]): Jump {
    return this.nested(() => {
      for (const node of nodes) {
        const jump = this.#node(dot, node);
        if (jump) return jump;
      }
      return undefined;
    });
  }

  #node(dot: Value, node: Node): Jump {
    this.at = node.at;
    this.spend(1);
    switch (node.type) {
      case "text":
        this.#write(node.text);
        return undefined;
      case "action": {
        const value = this.pipeline(dot, node.pipeline);
        if (node.pipeline.variables.length > 0) return undefined;
        if (value instanceof GoFunction) throw this.error("can't print a function");
        this.#write(typeof value === "string" ? value : this.print(printable(value)));
        return undefined;
      }
      case "template": {
        const data = node.pipeline && this.pipeline(dot, node.pipeline);
        this.at = node.at;
        this.#template(node.name, data);
        return undefined;
      }
      case "if":
      case "with":
      case "range":
        return this.#branch(dot, node);
      default:
        return node.type;
    }
  }

  #branch(dot: Value, node: Branch): Jump {
    const known = this.variables.length;
    const value = this.pipeline(dot, node.pipeline);
    let jump: Jump;
    if (node.type === "range") jump = this.#range(dot, value, node);
    else if (isTrue(value)) jump = this.#list(node.type === "with" ? value : dot, node.body);
    else jump = this.#list(dot, node.otherwise);
    this.variables.length = known;
    return jump;
  }

  #range(dot: Value, over: Value, { pipeline, body, otherwise }: Branch): Jump {
    const known = this.variables.length;
    const [item, key] = pipeline.variables.toReversed();
    let isEmpty = true;
    for (const [index, value] of this.#turns(over, key !== undefined)) {
      isEmpty = false;
      this.spend(1);
      if (key) this.variable(key).value = index;
      if (item) this.variable(item).value = value;
      const jump = this.#list(value, body);
      this.variables.length = known;
      if (jump === "break") break;
    }
    // In Go, a `break` in the `else` of a range ends that range, and a `continue` reaches the one around it.
    return isEmpty && this.#list(dot, otherwise) === "continue" ? "continue" : undefined;
  }

  #turns(over: Value, wantsKeys: boolean): Iterable<[Value, Value]> {
    if (over === undefined) return [];
    if (isList(over)) return numbered(over);
    if (over instanceof Map) return sortedEntries(over, this);
    if (typeof over !== "bigint") throw this.error(`range can't iterate over a value of type ${typeName(over)}`);
    if (wantsKeys) throw this.error("can't use an integer to iterate over more than one variable");
    return upTo(over);
  }
}
