import type { HclFunction } from "../eval/scope.ts";
import { asString } from "../values/types.ts";
import type { Value } from "../values/value.ts";

export type Functions = Readonly<Record<string, HclFunction>>;

/** A function of as many arguments as `call` declares. */
export function fixed(call: (...args: Value[]) => Value, cost?: HclFunction["cost"]): HclFunction {
  return { arity: [call.length, call.length], call, cost };
}

export function variadic(fewest: number, call: (...args: Value[]) => Value): HclFunction {
  return { arity: [fewest, Number.POSITIVE_INFINITY], call };
}

/** A function whose arguments are all text. */
export function ofText(call: (...args: string[]) => Value): HclFunction {
  return { arity: [call.length, call.length], call: (...args) => call(...args.map(asString)) };
}

/** The cost of a function that reads one item, however large its collection. */
export function constantCost(): number {
  return 1;
}

/** The cost of a function that works on its text a character at a time. */
export function costPerCharacter(...args: Value[]): number {
  return args.reduce<number>((sum, value) => sum + (typeof value === "string" ? value.length / 2 : 1), 0);
}
