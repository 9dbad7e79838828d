import {
  Complex,
  type Execution,
  GoFunction,
  isList,
  isNil,
  methodOf,
  Struct,
  sortedEntries,
  typeName,
  type Value,
} from "../values.ts";
import { formatFloat } from "./float.ts";
import { formatInteger } from "./integer.ts";
import { pad, type Spec } from "./spec.ts";
import { formatString } from "./text.ts";

/** What an action prints for a value: it looks through a pointer, and has its own word for nil. */
export function printable(value: Value): Value {
  if (value instanceof Struct) return new Struct(value.type.replace(/^\*/, ""), value.fields, value.methods);
  return value ?? "<no value>";
}

/** Nothing if the verb does not suit the value. */
function formatScalar(value: Value, spec: Spec): string | undefined {
  if (typeof value === "string") return formatString(value, spec);
  if (typeof value === "bigint") return formatInteger(value, spec);
  if (typeof value === "number") return formatFloat(value, spec);
  if (typeof value === "boolean") return "tv".includes(spec.verb) ? pad(`${value}`, spec) : undefined;
  if (!(value instanceof Complex)) return spec.verb === "v" ? pad(typeName(value), spec) : undefined;
  const real = formatFloat(value.real, spec);
  return real && `(${real}${formatFloat(value.imaginary, { ...spec, plus: true })}i)`;
}

/** Gathers formatted text within the limits of a rendering. */
export class Printer {
  text = "";
  readonly #run: Execution;

  constructor(run: Execution) {
    this.#run = run;
  }

  write(text: string): void {
    this.#run.reserve(this.text.length + text.length);
    this.#run.spend(0.5 + text.length / 64);
    this.text += text;
  }

  value(value: Value, spec: Spec): void {
    const stringer = !spec.isGoSyntax && "vsxXq".includes(spec.verb) && methodOf(value, "String");
    if (spec.verb === "T") this.value(value == null ? value : typeName(value), { ...spec, verb: "v" });
    else if (stringer) this.value(stringer.call([], this.#run), spec);
    else if (isList(value)) this.#items(value, "[", value, spec, (item) => this.#inner(item, spec));
    else if (value instanceof Map)
      this.#items(value, "map[", sortedEntries(value, this.#run), spec, ([key, item]) => {
        this.value(key, spec);
        this.write(":");
        this.#inner(item, spec);
      });
    else if (value instanceof Struct)
      this.#items(value, "{", Object.entries(value.fields), spec, ([name, item]) => {
        if (spec.namesFields || spec.isGoSyntax) this.write(`${name}:`);
        this.#inner(item, spec);
      });
    else this.#scalar(value, spec);
  }

  #scalar(value: Value, spec: Spec): void {
    // Exact digits and escapes cost more than copying does.
    if (spec.verb !== "v" && typeof value === "number") this.#run.spend(10);
    if (!"vs".includes(spec.verb) && typeof value === "string") this.#run.spend(value.length / 4);
    const text = formatScalar(value, spec);
    if (text !== undefined) this.write(text);
    else if (value == null || value instanceof GoFunction) this.write(`%!${spec.verb}(${typeName(value)})`);
    else this.write(`%!${spec.verb}(${typeName(value)}=${formatScalar(value, { ...spec, verb: "v" })})`);
  }

  #inner(value: Value, spec: Spec): void {
    if (value == null) this.write(spec.isGoSyntax ? "interface {}(nil)" : "<nil>");
    else this.value(value, spec);
  }

  #items<T>(of: Value, opening: string, items: readonly T[], spec: Spec, print: (item: T) => void): void {
    const type = typeName(of);
    if (type.startsWith("*")) this.write("&");
    if (spec.isGoSyntax && isNil(of)) {
      this.write(`${type}(nil)`);
      return;
    }
    this.write(spec.isGoSyntax ? `${type.replace(/^\*/, "")}{` : opening);
    for (const [index, item] of items.entries()) {
      if (index > 0) this.write(spec.isGoSyntax ? ", " : " ");
      print(item);
    }
    this.write(spec.isGoSyntax || opening === "{" ? "}" : "]");
  }
}

/** `fmt.Sprint`, which puts a space between two values when neither is a string. */
export function sprint(values: readonly Value[], run: Execution): string {
  const printer = new Printer(run);
  for (const [index, value] of values.entries()) {
    if (index > 0 && typeof value !== "string" && typeof values[index - 1] !== "string") printer.write(" ");
    printer.value(value, { verb: "v" });
  }
  return printer.text;
}
