import { LIMITS } from "../limits.ts";
import type { Reference } from "../syntax/tree.ts";
import { Overrun } from "../values/failure.ts";
import type { Value } from "../values/value.ts";

export interface HclFunction {
  /** The fewest and the most arguments. */
  readonly arity: readonly [number, number];
  /** Steps of work beyond making the result. By default, in proportion to the size of the arguments. */
  readonly cost?: (...args: Value[]) => number;
  readonly call: (...args: Value[]) => Value;
}

export interface ScopeOptions {
  readonly functions?: Readonly<Record<string, HclFunction>>;
  /** Gives a value to a reference whose variable does not exist. Without it, that is an error. */
  readonly onUndefined?: (reference: Reference) => Value;
}

/** The variables and functions that an expression sees. A scope and all made from it share one limit on work. */
export class Scope {
  readonly options: ScopeOptions;
  #budget = { steps: 0, blocks: 0 };
  #parent: Scope | undefined;
  #name: string | undefined;
  #value: Value = null;

  constructor(options: ScopeOptions = {}) {
    this.options = options;
  }

  /** This scope with one more variable, and perhaps other options. */
  with(name: string, value: Value, options: ScopeOptions = this.options): Scope {
    const child = new Scope(options);
    child.#budget = this.#budget;
    child.#parent = this;
    child.#name = name;
    child.#value = value;
    return child;
  }

  lookUp(name: string): Value | undefined {
    return this.#name === name ? this.#value : this.#parent?.lookUp(name);
  }

  names(): string[] {
    return this.#name === undefined ? [] : [this.#name, ...(this.#parent?.names() ?? [])];
  }

  spend(steps: number): void {
    this.#budget.steps += steps;
    if (this.#budget.steps > LIMITS.steps) {
      throw new Overrun(`Evaluating this file takes more than the limit of ${LIMITS.steps} steps.`);
    }
  }

  spendBlocks(count: number): void {
    this.#budget.blocks += count;
    if (this.#budget.blocks > LIMITS.dynamicBlocks) {
      throw new Overrun(`Dynamic blocks make more than the limit of ${LIMITS.dynamicBlocks} blocks.`);
    }
  }
}
