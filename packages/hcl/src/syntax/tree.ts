import type { Place } from "../diagnostics.ts";
import type { Primitive } from "../values/value.ts";

/** Attributes and blocks, each in the order written. */
export interface Body {
  readonly attributes: readonly Attribute[];
  readonly blocks: readonly Block[];
}

export interface Attribute extends Place {
  readonly name: string;
  readonly expression: Expression;
  /** Every variable that the expression mentions. */
  readonly references: readonly Reference[];
}

export interface Block extends Place {
  readonly type: string;
  readonly labels: readonly string[];
  readonly body: Body;
}

export type Expression =
  | Node<"literal", { value: Primitive | null }>
  | Node<"template", { parts: readonly TemplatePart[] }>
  | Node<"tuple", { items: readonly Expression[] }>
  | Node<"object", { items: readonly { readonly key: Expression; readonly value: Expression }[] }>
  | Reference
  | Node<"traversal", { target: Expression; steps: readonly Step[] }>
  | Call
  | Node<"group", { inner: Expression }>
  | Node<"unary", { operator: "-" | "!"; operand: Expression }>
  // A chain is flat, so that its length costs no stack.
  | Node<"operation", { first: Expression; rest: readonly Operand[] }>
  | Node<"conditional", { condition: Expression; whenTrue: Expression; whenFalse: Expression }>
  | For;

type Node<Kind extends string, Fields> = Place & { readonly kind: Kind } & Readonly<Fields>;

/** A variable and the constant keys after it, such as `var.ports[0]`. */
export type Reference = Node<"reference", { name: string; keys: readonly (string | number)[]; end: number }>;
export type Call = Node<"call", { name: string; args: readonly Expression[]; expandLast: boolean }>;
export type For = Node<"for", Loop & { key?: Expression; value: Expression; grouped: boolean; filter?: Expression }>;

export interface Loop {
  readonly keyName: string | undefined;
  readonly valueName: string;
  readonly collection: Expression;
}

export type Operator = "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" | "%";
export type Operand = Place & { readonly operator: Operator; readonly operand: Expression };
export type Step = Node<"key", { key: Expression }> | Node<"splat", { each: readonly Step[] }>;

export type TemplatePart =
  | string
  | Expression
  | Node<"if", { condition: Expression; whenTrue: readonly TemplatePart[]; whenFalse: readonly TemplatePart[] }>
  | Node<"repeat", Loop & { body: readonly TemplatePart[] }>;

/** A document with no expressions, from JSON or HCL 1. An object keeps its order and its repeated keys. */
export type Data =
  | Node<"scalar", { value: Primitive | null }>
  | Node<"list", { items: readonly Data[] }>
  | Node<"record", { members: readonly Member[] }>;

export interface Member extends Place {
  readonly key: string;
  readonly value: Data;
}
