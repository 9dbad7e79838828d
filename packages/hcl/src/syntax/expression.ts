import type { Place } from "../diagnostics.ts";
import type { Scanner } from "./scanner.ts";
import { heredoc, quoted } from "./template.ts";
import type { Expression, Loop, Operand, Operator, Reference, Step } from "./tree.ts";

const NUMBER = /\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const DIGITS = /\d+/y;
const OPERATOR = /\|\||&&|[=!<>]=|[<>+*/%-]/y;
const PRECEDENCE: readonly (readonly string[])[] = [
  ["||"],
  ["&&"],
  ["==", "!="],
  ["<", "<=", ">", ">="],
  ["+", "-"],
  ["*", "/", "%"],
];
const KEYWORDS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

export function expression(scanner: Scanner): Expression {
  const condition = operation(scanner, unary(scanner), 0);
  if (!scanner.take("?")) return condition;
  return scanner.nested(scanner.multiline, () => {
    const whenTrue = expression(scanner);
    scanner.expect(":");
    const { source, start } = condition;
    return { kind: "conditional", source, start, condition, whenTrue, whenFalse: expression(scanner) };
  });
}

function peekOperator(scanner: Scanner): Operator | undefined {
  scanner.peek();
  const start = scanner.at;
  const operator = scanner.match(OPERATOR);
  scanner.at = start;
  return operator as Operator | undefined;
}

/** Extends `first` with the operators that bind at least as tightly as `level`. */
function operation(scanner: Scanner, first: Expression, level: number): Expression {
  const operators = PRECEDENCE[level];
  if (!operators || !peekOperator(scanner)) return first;
  const head = operation(scanner, first, level + 1);
  const rest: Operand[] = [];
  for (let operator = peekOperator(scanner); operator && operators.includes(operator); ) {
    const { source, start } = scanner.place();
    scanner.at += operator.length;
    rest.push({ source, start, operator, operand: operation(scanner, unary(scanner), level + 1) });
    operator = peekOperator(scanner);
  }
  return rest.length === 0 ? head : { kind: "operation", source: head.source, start: head.start, first: head, rest };
}

function unary(scanner: Scanner): Expression {
  const place = scanner.place();
  const operator = scanner.peek();
  if (operator === "-" || operator === "!") {
    scanner.at++;
    return { kind: "unary", ...place, operator, operand: scanner.nested(scanner.multiline, () => unary(scanner)) };
  }
  const target = term(scanner, place);
  const rest = steps(scanner, true);
  return rest.length === 0 ? target : { kind: "traversal", ...place, target, steps: rest };
}

function term(scanner: Scanner, place: Place): Expression {
  const { source, start } = place;
  if (scanner.peek() === '"') return quoted(scanner);
  if (scanner.text.startsWith("<<", start)) return heredoc(scanner);
  if (scanner.take("[")) return scanner.nested(true, () => tuple(scanner, place));
  if (scanner.take("{")) return scanner.nested(true, () => object(scanner, place));
  if (scanner.take("(")) return { kind: "group", source, start, inner: enclosed(scanner, ")") };
  const number = scanner.number(NUMBER);
  if (number !== undefined) return { kind: "literal", source, start, value: number };
  const name = scanner.expectName("a value");
  const end = scanner.at;
  if (scanner.take("(")) return scanner.nested(true, () => call(scanner, name, place));
  const value = KEYWORDS.get(name);
  return value === undefined ? reference(scanner, name, place, end) : { kind: "literal", source, start, value };
}

function enclosed(scanner: Scanner, close: string): Expression {
  return scanner.nested(true, () => {
    const inner = expression(scanner);
    scanner.expect(close);
    return inner;
  });
}

const CONSTANT_KEY = /\[\s*(?:\d{1,15}|"[^"\\$%\n]*")\s*\]|\.\d{1,15}(?!\d)/y;

function reference(scanner: Scanner, name: string, { source, start }: Place, nameEnd: number): Reference {
  const keys: (string | number)[] = [];
  let end = nameEnd;
  for (; ; end = scanner.at) {
    scanner.peek();
    const written = scanner.match(CONSTANT_KEY)?.slice(1).replace(/\]$/, "").trim();
    const constant = written && (written.startsWith('"') ? written.slice(1, -1) : Number(written));
    const key = constant ?? (scanner.take(".") ? scanner.name() : undefined);
    if (key === undefined) break;
    scanner.count();
    keys.push(key);
  }
  scanner.at = end;
  const node: Reference = { kind: "reference", source, start, name, keys, end };
  scanner.references.push(node);
  return node;
}

/** Keys and splats. `[*]` applies all that follows it to each item, `.*` only the dotted keys. */
function steps(scanner: Scanner, brackets: boolean): Step[] {
  const result: Step[] = [];
  for (;;) {
    const next = scanner.peek();
    const dotted = next === "." && !scanner.text.startsWith(brackets ? "..." : ".*", scanner.at);
    if (!dotted && !(brackets && next === "[")) return result;
    const place = scanner.place();
    scanner.at++;
    if (dotted && scanner.take("*")) {
      result.push({ kind: "splat", ...place, each: steps(scanner, false) });
    } else if (dotted) {
      const value = scanner.number(DIGITS) ?? scanner.expectName('a name after "."');
      result.push({ kind: "key", ...place, key: { kind: "literal", ...place, value } });
    } else if (scanner.take("*")) {
      scanner.expect("]");
      result.push({ kind: "splat", ...place, each: scanner.nested(scanner.multiline, () => steps(scanner, true)) });
    } else {
      result.push({ kind: "key", ...place, key: enclosed(scanner, "]") });
    }
  }
}

function call(scanner: Scanner, name: string, place: Place): Expression {
  let expandLast = false;
  const args = scanner.commaSeparated(")", () => {
    const argument = expression(scanner);
    expandLast = scanner.take("...");
    if (expandLast && scanner.peek() !== ")") throw scanner.unexpected('")" after "..."');
    return argument;
  });
  return { kind: "call", ...place, name, args, expandLast };
}

function tuple(scanner: Scanner, place: Place): Expression {
  if (scanner.keyword("for")) return comprehension(scanner, place, "]");
  return { kind: "tuple", ...place, items: scanner.commaSeparated("]", () => expression(scanner)) };
}

function object(scanner: Scanner, place: Place): Expression {
  if (scanner.keyword("for")) return comprehension(scanner, place, "}");
  scanner.multiline = false;
  const items: { key: Expression; value: Expression }[] = [];
  while (scanner.peek(true) !== "}") {
    const key = objectKey(scanner);
    if (!scanner.take(":")) scanner.expect("=");
    items.push({ key, value: expression(scanner) });
    const next = scanner.peek();
    if (next !== "\n" && next !== "}") scanner.expect(",", '",", a new line or "}"');
  }
  scanner.at++;
  return { kind: "object", ...place, items };
}

function objectKey(scanner: Scanner): Expression {
  const key = expression(scanner);
  const { source, start } = key;
  if (key.kind === "literal" && key.value === null) return { kind: "literal", source, start, value: "null" };
  if (key.kind !== "reference") return key;
  if (key.keys.length > 0) throw scanner.error("Put this key in quotes, or in parentheses to compute it.", start);
  scanner.references.pop();
  return { kind: "literal", source, start, value: key.name };
}

/** What follows the word `for`, up to the end of the collection. */
export function loop(scanner: Scanner): Loop {
  const first = scanner.expectName('a name after "for"');
  const second = scanner.take(",") ? scanner.expectName("a second name") : undefined;
  if (!scanner.keyword("in")) throw scanner.unexpected('"in"');
  return { keyName: second && first, valueName: second ?? first, collection: expression(scanner) };
}

function comprehension(scanner: Scanner, place: Place, close: "]" | "}"): Expression {
  const header = loop(scanner);
  scanner.expect(":");
  const key = close === "}" ? expression(scanner) : undefined;
  if (key) scanner.expect("=>");
  const value = expression(scanner);
  const grouped = key !== undefined && scanner.take("...");
  const filter = scanner.keyword("if") ? expression(scanner) : undefined;
  scanner.expect(close);
  return { kind: "for", ...place, ...header, key, value, grouped, filter };
}
