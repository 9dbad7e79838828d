import { accepts, BUILTINS, countProblem } from "./builtins.ts";
import { rejoin } from "./bytes.ts";
import { FunctionError, type Limits, type Source } from "./errors.ts";
import { sprintf } from "./format/printf.ts";
import { sprint } from "./format/value.ts";
import { Meter } from "./meter.ts";
import type { Operand, Pipeline } from "./syntax/tree.ts";
import {
  type Execution,
  type Functions,
  type GoFunction,
  isTrue,
  type Kind,
  methodOf,
  own,
  Struct,
  typeName,
  type Value,
  zeroOf,
} from "./values.ts";

export interface Settings {
  readonly source: Source;
  readonly functions: Functions;
  readonly missingKey: "default" | "zero" | "error";
  readonly limits: Limits;
}

/** The arguments of a command: those written after it, then what the pipeline brings. */
interface Given {
  readonly args: readonly Operand[];
  readonly piped: readonly Value[];
}
const NOTHING: Given = { args: [], piped: [] };
const countOf = ({ args, piped }: Given): number => args.length + piped.length;

/** Gives pipelines their values. */
export abstract class Evaluator extends Meter implements Execution {
  protected variables: { readonly name: string; value: Value }[] = [];
  readonly #settings: Settings;

  constructor(settings: Settings) {
    super(settings.source, settings.limits);
    this.#settings = settings;
  }

  abstract render(name: string, data: Value): string;

  print(value: Value): string {
    return sprint([value], this);
  }

  format(format: string, args: readonly Value[]): string {
    return sprintf(format, args, this);
  }

  protected pipeline(dot: Value, { commands, variables, assigns }: Pipeline): Value {
    let piped: Value[] = [];
    for (const { head, args } of commands) piped = [this.#command(dot, head, { args, piped }) ?? undefined];
    const [value] = piped;
    for (const name of variables) {
      if (assigns) this.variable(name).value = value;
      else this.variables.push({ name, value });
    }
    return value;
  }

  protected variable(name: string): { value: Value } {
    this.spend(this.variables.length / 64);
    const found = this.variables.findLast((it) => it.name === name);
    if (!found) throw this.error(`undefined variable: ${name}`);
    return found;
  }

  #command(dot: Value, head: Operand, given: Given): Value {
    this.at = head.at;
    this.spend(1);
    if (head.type === "function") {
      const callee = own(this.#settings.functions, head.name) ?? (BUILTINS[head.name] as GoFunction);
      return this.#call(dot, head.name, callee, given);
    }
    if (head.type === "fields") {
      let value = this.#command(dot, head.of, NOTHING);
      for (const [index, name] of head.names.entries()) {
        this.at = head.at;
        value = this.#field(dot, value, name, index === head.names.length - 1 ? given : NOTHING);
      }
      return value;
    }
    if (countOf(given) > 0) throw this.error("can't give argument to non-function");
    switch (head.type) {
      case "dot":
        return dot;
      case "literal":
        return head.value;
      case "variable":
        return this.variable(head.name).value;
      case "pipeline":
        return this.nested(() => this.pipeline(dot, head.pipeline));
      case "number":
        if (head.constant.ideal === undefined) throw this.error("the number overflows int");
        return head.constant.ideal;
      default:
        throw this.error("nil is not a command");
    }
  }

  #field(dot: Value, receiver: Value, name: string, given: Given): Value {
    const { missingKey } = this.#settings;
    this.spend(1);
    if (receiver === undefined) {
      if (missingKey === "error") throw this.error(`nil data; no entry for key "${name}"`);
      return undefined;
    }
    if (receiver === null) throw this.error(`nil pointer evaluating interface {}.${name}`);
    const method = methodOf(receiver, name);
    if (method) return this.#call(dot, name, method, given);
    if (countOf(given) > 0) throw this.error(`${name} is not a method of ${typeName(receiver)} but has arguments`);
    if (receiver instanceof Struct && Object.hasOwn(receiver.fields, name)) return receiver.fields[name];
    if (!(receiver instanceof Map) || /^map\[int\d*\]/.test(typeName(receiver)))
      throw this.error(`can't evaluate field ${name} in type ${typeName(receiver)}`);
    if (receiver.has(name)) return receiver.get(name) ?? null;
    if (missingKey === "error") throw this.error(`map has no entry for key "${name}"`);
    return missingKey === "zero" ? zeroOf(receiver) : undefined;
  }

  #call(dot: Value, name: string, callee: GoFunction, given: Given): Value {
    const { at } = this;
    const problem = countProblem(callee, countOf(given));
    if (problem) throw this.error(`wrong number of args for ${name}: ${problem}`);
    const stopsAt = callee === BUILTINS.or ? true : callee === BUILTINS.and ? false : undefined;
    const values: Value[] = [];
    for (let index = 0; index < countOf(given); index++) {
      const [kind, operand] = [callee.parameters[index] ?? callee.rest ?? "any", given.args[index]];
      if (!operand) this.at = at;
      const value = this.#checked(name, kind, operand ? this.#argument(dot, kind, operand) : given.piped[0]);
      if (stopsAt !== undefined && isTrue(value) === stopsAt) return value;
      if (typeof value === "string" || kind === "list") this.weigh(value);
      values.push(value);
    }
    this.at = at;
    try {
      const result = callee.call(values, this);
      this.at = at;
      this.weigh(result);
      return typeof result === "string" ? rejoin(result) : result;
    } catch (error) {
      throw error instanceof FunctionError ? this.error(`error calling ${name}: ${error.message}`) : error;
    }
  }

  #argument(dot: Value, kind: Kind, operand: Operand): Value {
    this.at = operand.at;
    if (operand.type === "nil") return undefined;
    const constant = operand.type === "number" && (kind === "int" || kind === "float") && operand.constant[kind];
    return constant === false || constant === undefined ? this.#command(dot, operand, NOTHING) : constant;
  }

  #checked(name: string, kind: Kind, value: Value): Value {
    if (value === undefined && kind === "list") return [];
    if (value === undefined && kind === "map") return new Map();
    if (accepts(kind, value)) return value;
    const got = value === undefined ? "no value" : typeName(value);
    throw this.error(`wrong type for an argument of ${name}: expected ${kind}; got ${got}`);
  }
}
