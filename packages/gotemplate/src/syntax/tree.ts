import type { Complex } from "../values.ts";

/** A constant, which is whatever kind of number its use asks for. */
export interface Constant {
  readonly int?: bigint;
  readonly float?: number;
  /** What it is where nothing asks for a kind. Absent if that would be an `int` that overflows. */
  readonly ideal?: bigint | number | Complex;
}

export type Operand = { readonly at: number } & (
  | { readonly type: "dot" | "nil" }
  | { readonly type: "literal"; readonly value: string | boolean }
  | { readonly type: "number"; readonly constant: Constant }
  | { readonly type: "function" | "variable"; readonly name: string }
  | { readonly type: "fields"; readonly of: Operand; readonly names: readonly string[] }
  | { readonly type: "pipeline"; readonly pipeline: Pipeline }
);

export interface Command {
  readonly head: Operand;
  readonly args: readonly Operand[];
}

export interface Pipeline {
  readonly variables: readonly string[];
  readonly assigns: boolean;
  readonly commands: readonly Command[];
}

export interface Branch {
  readonly type: "if" | "with" | "range";
  readonly pipeline: Pipeline;
  readonly body: readonly Node[];
  readonly otherwise: readonly Node[];
}

export type Node = { readonly at: number } & (
  | Branch
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "action"; readonly pipeline: Pipeline }
  | { readonly type: "template"; readonly name: string; readonly pipeline: Pipeline | undefined }
  | { readonly type: "break" | "continue" }
);
