import { type Place, quote, suggest } from "../diagnostics.ts";
import { LIMITS } from "../limits.ts";
import type { Call, Expression, For, Loop, Operator, Reference, Step, TemplatePart } from "../syntax/tree.ts";
import { attempt, Failure, Overrun, Refusal } from "../values/failure.ts";
import { calculate, compareNumbers, negate } from "../values/number.ts";
import { normalize } from "../values/text.ts";
import { asBool, asItems, asNumber, asString, convertTo, typeFrom, typeOf, unify } from "../values/types.ts";
import { equal, isSequence, mapping, sequence, sizeOf, type Value } from "../values/value.ts";
import { itemAt, pairsOf } from "./access.ts";
import type { Scope } from "./scope.ts";

/** Evaluates a node and passes the value through `as`. A failure of either gets the node's place. */
export function valueAs<T>(node: Expression, scope: Scope, as: (value: Value) => T): T {
  try {
    scope.spend(1);
    return as(compute(node, scope));
  } catch (failure) {
    throw placed(failure, node);
  }
}

function valueOfNode(node: Expression, scope: Scope): Value {
  return valueAs(node, scope, (value) => value);
}

function placed(failure: unknown, place: Place): unknown {
  if (failure instanceof Failure) failure.place ??= place;
  return failure;
}

function compute(node: Expression, scope: Scope): Value {
  switch (node.kind) {
    case "literal":
      return node.value;
    case "group":
      return valueOfNode(node.inner, scope);
    case "template":
      return normalize(render(node.parts, scope));
    case "tuple":
      scope.spend(2);
      return sequence(
        "tuple",
        node.items.map((item) => valueOfNode(item, scope)),
      );
    case "object":
      scope.spend(6);
      return mapping(
        "object",
        node.items.map(({ key, value }) => [valueAs(key, scope, asString), valueOfNode(value, scope)]),
      );
    case "reference":
      return resolve(node, scope);
    case "traversal":
      return traverse(valueOfNode(node.target, scope), node.steps, scope);
    case "call":
      return call(node, scope);
    case "unary":
      return node.operator === "!"
        ? !valueAs(node.operand, scope, asBool)
        : negate(valueAs(node.operand, scope, asNumber));
    case "operation":
      return node.rest.reduce(
        (left, next) => {
          try {
            return operate(next.operator, left, valueOfNode(next.operand, scope), scope);
          } catch (failure) {
            throw placed(failure, next);
          }
        },
        valueOfNode(node.first, scope),
      );
    case "conditional":
      return valueAs(node.condition, scope, asBool)
        ? choose(node.whenTrue, node.whenFalse, scope)
        : choose(node.whenFalse, node.whenTrue, scope);
    case "for":
      return comprehend(node, scope);
  }
}

function resolve(node: Reference, scope: Scope): Value {
  scope.spend(node.keys.length);
  const root = scope.lookUp(node.name);
  if (root !== undefined) return node.keys.reduce<Value>(itemAt, root);
  const { onUndefined } = scope.options;
  if (onUndefined) return charged(onUndefined(node), scope);
  throw new Failure(`There is no variable named ${quote(node.name)} here.${suggest(node.name, scope.names())}`);
}

function charged<T extends Value>(value: T, scope: Scope): T {
  scope.spend(sizeOf(value));
  return value;
}

/** Reading a value is cheaper than making one. */
function readingCost(values: readonly Value[]): number {
  return values.reduce<number>((sum, value) => sum + sizeOf(value), 0) / 4;
}

function traverse(start: Value, steps: readonly Step[], scope: Scope): Value {
  return steps.reduce((value, step) => {
    if (step.kind === "key") return valueAs(step.key, scope, (key) => itemAt(value, key));
    const items = isSequence(value) ? value.items : value === null ? [] : [value];
    scope.spend(items.length + 2);
    const kind = isSequence(value) && value.kind !== "tuple" ? "list" : "tuple";
    return sequence(
      kind,
      items.map((item) => traverse(item, step.each, scope)),
    );
  }, start);
}

function operate(operator: Operator, left: Value, right: Value, scope: Scope): Value {
  scope.spend(readingCost([left, right]));
  switch (operator) {
    case "==":
      return equal(left, right);
    case "!=":
      return !equal(left, right);
    case "&&":
      return [left, right].map(asBool).every(Boolean);
    case "||":
      return [left, right].map(asBool).some(Boolean);
    case "<":
    case "<=":
    case ">":
    case ">=": {
      const order = compareNumbers(asNumber(left), asNumber(right));
      return order === 0 ? operator.endsWith("=") : order < 0 === operator.startsWith("<");
    }
    default: {
      const result = calculate(operator, asNumber(left), asNumber(right));
      return typeof result === "number" ? result : charged(result, scope);
    }
  }
}

/** The branch not taken may fail, but if it has a value, both take one type: `true ? 1 : "a"` is `"1"`. */
function choose(taken: Expression, other: Expression, scope: Scope): Value {
  const value = valueOfNode(taken, scope);
  const alternative = caught(other, scope);
  if (alternative instanceof Failure || alternative === null) return value;
  scope.spend(readingCost([alternative]));
  return charged(convertTo(value, unify([typeOf(value), typeOf(alternative)])), scope);
}

function caught(node: Expression, scope: Scope): Value | Failure {
  const result = attempt(() => valueOfNode(node, scope));
  // Unwinding is far slower than a step.
  if (result instanceof Failure) scope.spend(20);
  return result;
}

function forEach(loop: Loop, scope: Scope, visit: (inner: Scope) => void): void {
  for (const [key, value] of valueAs(loop.collection, scope, pairsOf)) {
    scope.spend(1);
    visit((loop.keyName === undefined ? scope : scope.with(loop.keyName, key)).with(loop.valueName, value));
  }
}

function comprehend(node: For, scope: Scope): Value {
  const items: Value[] = [];
  const groups = new Map<string, Value[]>();
  scope.spend(6);
  forEach(node, scope, (inner) => {
    if (node.filter && !valueAs(node.filter, inner, asBool)) return;
    let group = items;
    if (node.key) {
      const key = valueAs(node.key, inner, asString);
      if (groups.has(key) && !node.grouped) {
        throw new Failure(`Two items give the key ${quote(key)}. To group them, put "..." after the value.`, node.key);
      }
      scope.spend(2);
      group = groups.get(key) ?? [];
      groups.set(key, group);
    }
    group.push(valueOfNode(node.value, inner));
  });
  if (!node.key) return sequence("tuple", items);
  return mapping(
    "object",
    Array.from(groups, ([key, group]) => [key, node.grouped ? sequence("tuple", group) : (group[0] ?? null)]),
  );
}

function render(parts: readonly TemplatePart[], scope: Scope): string {
  const output: string[] = [];
  const write = (section: readonly TemplatePart[], inner: Scope): void => {
    for (const part of section) {
      if (typeof part === "string") output.push(charged(part, inner));
      else if (part.kind === "if")
        write(valueAs(part.condition, inner, asBool) ? part.whenTrue : part.whenFalse, inner);
      else if (part.kind === "repeat") forEach(part, inner, (each) => write(part.body, each));
      else output.push(valueAs(part, inner, (value) => asString(charged(value, inner))));
    }
  };
  write(parts, scope);
  return output.join("");
}

/** These take expressions, not values. */
const SPECIAL_FORMS = ["try", "can", "convert"];

function call(node: Call, scope: Scope): Value {
  const { name } = node;
  const { functions = {} } = scope.options;
  if (SPECIAL_FORMS.includes(name)) return specialForm(node, scope);
  const definition = Object.hasOwn(functions, name) ? functions[name] : undefined;
  if (!definition) {
    const advice = suggest(name, [...Object.keys(functions), ...SPECIAL_FORMS]);
    throw new Refusal(`The function ${quote(name)} is not supported.${advice}`);
  }
  const written = node.args.map((argument) => valueOfNode(argument, scope));
  const args = node.expandLast ? written.slice(0, -1).concat(asItems(written.at(-1) ?? null)) : written;
  if (args.length > LIMITS.arguments) throw new Overrun(`This call passes the limit of ${LIMITS.arguments} arguments.`);
  checkArity(name, args.length, definition.arity);
  const result = attempt(() => {
    scope.spend(definition.cost ? definition.cost(...args) : readingCost(args));
    return definition.call(...args);
  });
  if (result instanceof Failure) throw new Failure(`In ${name}(): ${result.message}`);
  return charged(typeof result === "string" ? normalize(result) : result, scope);
}

function checkArity(name: string, count: number, [fewest, most]: readonly [number, number]): void {
  if (count >= fewest && count <= most) return;
  const wanted = fewest === most ? fewest : count < fewest ? `at least ${fewest}` : `at most ${most}`;
  throw new Failure(`${name}() takes ${wanted} argument${wanted === 1 ? "" : "s"}, not ${count}.`);
}

function specialForm({ name, args }: Call, scope: Scope): Value {
  checkArity(name, args.length, name === "try" ? [1, Number.POSITIVE_INFINITY] : name === "can" ? [1, 1] : [2, 2]);
  const [first, second] = args;
  if (name === "convert" && first && second) {
    return charged(convertTo(valueOfNode(first, scope), typeFrom(second)), scope);
  }
  let result: Value | Failure = null;
  for (const argument of args) {
    result = caught(argument, scope);
    if (!(result instanceof Failure)) return name === "can" || result;
  }
  if (name === "can") return false;
  throw result;
}
