import { diagnose, type Place, quote, type Source } from "../diagnostics.ts";
import { expression } from "./expression.ts";
import { Scanner } from "./scanner.ts";
import { quoted } from "./template.ts";
import type { Attribute, Block, Body, Expression } from "./tree.ts";

const NO_REFERENCES: Attribute["references"] = [];

/** Parses a file in HCL 2's native syntax. Throws `HclError` at the first mistake. */
export function parseHcl(source: Source): Body {
  return body(new Scanner(source), undefined);
}

/** Parses a source that holds one expression and nothing else. */
export function parseExpression(source: Source): Expression {
  const scanner = new Scanner(source);
  const result = scanner.nested(true, () => expression(scanner));
  if (scanner.peek(true) !== "") throw scanner.unexpected("the end of the expression");
  return result;
}

function body(scanner: Scanner, opener: Place | undefined): Body {
  const attributes = new Map<string, Attribute>();
  const blocks: Block[] = [];
  while (scanner.peek(true) !== (opener ? "}" : "")) {
    if (opener && scanner.peek() === "") throw scanner.error('This block has no closing "}".', opener.start);
    const place = scanner.place();
    const name = itemName(scanner);
    if (scanner.take("=")) {
      const earlier = attributes.get(name);
      if (earlier) {
        const line = diagnose("", earlier).position?.line;
        throw scanner.error(`${quote(name)} is already set on line ${line}.`, place.start);
      }
      attributes.set(name, attribute(scanner, name, place));
    } else {
      blocks.push(block(scanner, name, place));
    }
    const next = scanner.peek();
    if (next !== "\n" && next !== "") {
      throw scanner.unexpected("a new line", next === "," ? " Attributes take a line each, with no commas." : "");
    }
  }
  return { attributes: [...attributes.values()], blocks };
}

function itemName(scanner: Scanner): string {
  if (scanner.peek() !== '"') return scanner.expectName("an attribute or a block");
  throw scanner.error('A name in a block cannot be quoted. For such keys write a map: name = { "key" = value }.');
}

function attribute(scanner: Scanner, name: string, { source, start }: Place): Attribute {
  scanner.references = [];
  const value = expression(scanner);
  const references = scanner.references.length > 0 ? scanner.references : NO_REFERENCES;
  return { source, start, name, expression: value, references };
}

function block(scanner: Scanner, type: string, place: Place): Block {
  const labels: string[] = [];
  while (!scanner.take("{")) labels.push(label(scanner, labels.length === 0 ? `"=" or "{" after ${type}` : '"{"'));
  const content = scanner.nested(false, () => {
    const next = scanner.peek();
    return next === "\n" || next === "" || next === "}" ? body(scanner, place) : oneLineBody(scanner);
  });
  scanner.expect("}");
  return { source: place.source, start: place.start, type, labels, body: content };
}

function label(scanner: Scanner, wanted: string): string {
  const { start } = scanner.place();
  if (scanner.peek() !== '"') return scanner.expectName(wanted);
  const text = quoted(scanner);
  if (text.kind === "literal" && typeof text.value === "string") {
    return text.value;
  }
  throw scanner.error('A label cannot hold "${...}" or "%{...}". A dynamic block can compute its labels.', start);
}

function oneLineBody(scanner: Scanner): Body {
  const advice = " A block on one line holds one attribute; otherwise start a new line after its opening brace.";
  const place = scanner.place();
  const name = itemName(scanner);
  if (!scanner.take("=")) throw scanner.unexpected('"="', advice);
  const only = attribute(scanner, name, place);
  if (scanner.peek() !== "}") throw scanner.unexpected('"}"', advice);
  return { attributes: [only], blocks: [] };
}
