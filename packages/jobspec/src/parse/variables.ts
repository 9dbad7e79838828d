import {
  type Attribute,
  type Block,
  convert,
  dataValue,
  decodeSource,
  evaluate,
  type Place,
  parseExpression,
  parseHcl,
  parseJson,
  readType,
  type Scope,
  type Type,
  typeOf,
  type Value,
} from "@cgwarden/hcl";
import { isJson, objectValue, quote, suggest } from "@cgwarden/hcl/internal";
import type { Problems } from "../problems.ts";
import { checkLabels } from "./decode.ts";

export interface VariableInputs {
  /** From `--var`. These win over the files, and the files over the environment. */
  readonly vars?: Readonly<Record<string, string>>;
  /** HCL or JSON. Later files win. */
  readonly varFiles?: readonly { readonly filename: string; readonly content: string | Uint8Array }[];
  /** Searched for `NOMAD_VAR_<name>`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
}

interface Variable {
  readonly declaration: Place;
  /** Absent with neither a type nor a default: text from outside then stays text. */
  type: Type | undefined;
  value: Value | undefined;
  /** Where the value came from. */
  origin: Place;
  readonly validations: readonly Block[];
}

/** The value of each input variable, from its declaration and from outside. */
export function resolveVariables(
  blocks: readonly Block[],
  { vars = {}, varFiles = [], env = {} }: VariableInputs,
  scope: Scope,
  problems: Problems,
): Map<string, Value> {
  const variables = declareAll(blocks, scope, problems);
  const assign = (name: string, origin: Place, read: (type: Type | undefined) => Value): void => {
    const variable = variables.get(name);
    if (!variable) {
      problems.add(`The job declares no variable ${quote(name)}.${suggest(name, variables.keys())}`, origin);
      return;
    }
    variable.value = problems.attempt(() => convert(read(variable.type), variable.type ?? "any", origin)) ?? null;
    variable.origin = origin;
  };
  const assignText = (name: string, text: string, filename: string): void => {
    const source = { filename, text };
    const isText = (type: Type | undefined): boolean => type === undefined || type === "string" || type === "number";
    assign(name, { source, start: 0 }, (type) => (isText(type) ? text : evaluate(parseExpression(source), scope)));
  };

  for (const name of variables.keys()) {
    const text = env[`NOMAD_VAR_${name}`];
    if (text !== undefined) assignText(name, text, `NOMAD_VAR_${name}`);
  }
  for (const { filename, content } of varFiles) {
    const source = decodeSource(content, filename);
    if (isJson(source)) {
      const data = parseJson(source);
      for (const member of data.kind === "record" ? data.members : [])
        assign(member.key, member, () => dataValue(member.value));
      continue;
    }
    const body = parseHcl(source);
    for (const block of body.blocks) problems.add("A variable file holds only lines of name = value.", block);
    for (const each of body.attributes) assign(each.name, each, () => evaluate(each.expression, scope));
  }
  for (const [name, text] of Object.entries(vars)) assignText(name, text, `--var ${name}`);
  problems.throwIfAny();

  for (const [name, variable] of variables) validate(name, variable, scope, problems);
  problems.throwIfAny();
  return new Map(Array.from(variables, ([name, { value }]) => [name, value ?? null]));
}

function declareAll(blocks: readonly Block[], scope: Scope, problems: Problems): Map<string, Variable> {
  const variables = new Map<string, Variable>();
  const declare = (
    name: string,
    declaration: Place,
    type?: Attribute,
    initial?: Attribute,
    validations: readonly Block[] = [],
  ): void => {
    if (variables.has(name)) problems.add(`The variable ${quote(name)} is declared twice.`, declaration);
    const variable: Variable = {
      declaration,
      type: undefined,
      value: undefined,
      origin: initial ?? declaration,
      validations,
    };
    variables.set(name, variable);
    problems.attempt(() => {
      if (type) variable.type = readType(type.expression);
      if (!initial) return;
      variable.value = evaluate(initial.expression, scope, variable.type);
      variable.type ??= typeOf(variable.value);
    });
  };
  for (const block of blocks) {
    if (block.type === "variables") {
      checkShape(block, undefined, [], problems);
      for (const each of block.body.attributes) declare(each.name, each, undefined, each);
    } else if (block.type === "variable") {
      const [type, initial] = checkShape(block, ["type", "default", "description"], ["validation"], problems);
      declare(block.labels[0] ?? "", block, type, initial, block.body.blocks);
    }
  }
  return variables;
}

/** Reports what does not belong in a block, and gives the named attributes. With no names, any are allowed. */
export function checkShape(
  block: Block,
  names: readonly string[] | undefined,
  blockTypes: readonly string[],
  problems: Problems,
): (Attribute | undefined)[] {
  const refuse = (name: string, place: Place): void => {
    const advice = suggest(
      name,
      [...(names ?? []), ...blockTypes].filter((other) => other !== name),
    );
    problems.add(`A ${block.type} block has no ${quote(name)}.${advice}`, place);
  };
  checkLabels(block, block.type === "variable" ? 1 : 0, problems);
  for (const each of block.body.attributes) if (names && !names.includes(each.name)) refuse(each.name, each);
  for (const each of block.body.blocks) if (!blockTypes.includes(each.type)) refuse(each.type, each);
  return (names ?? []).map((name) => block.body.attributes.find((each) => each.name === name));
}

function validate(name: string, variable: Variable, scope: Scope, problems: Problems): void {
  if (variable.value === undefined) {
    const ways = `Give it a default, or set it with --var, --var-file or NOMAD_VAR_${name}.`;
    problems.add(`The variable ${quote(name)} has no value. ${ways}`, variable.declaration);
    return;
  }
  const inner = scope.with("var", objectValue([[name, variable.value]], scope, variable.origin));
  for (const block of variable.validations) {
    const [condition, message] = checkShape(block, ["condition", "error_message"], [], problems);
    if (!condition || !message) {
      problems.add("A validation block needs condition and error_message.", block);
    } else {
      problems.attempt(() => {
        if (evaluate(condition.expression, inner, "bool")) return;
        const reason = evaluate(message.expression, inner, "string");
        problems.add(`The value of the variable ${quote(name)} is not valid: ${reason}`, variable.origin);
      });
    }
  }
}
