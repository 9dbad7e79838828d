import { CALL, CLASS, CONDITION, EXIT, GOTO, LOCAL_CALL, LONG_GOTO } from "../opcodes.ts";
import {
  inRange,
  isWide,
  lookUp,
  type Operand,
  type Register,
  registerNumber,
  type Statement,
  slot,
  statement,
  withOperand,
} from "./operands.ts";

/** Names the next instruction. */
export function label(name: string): Statement {
  return { label: name };
}

export function jump(target: string): Statement {
  return { slot: slot({ opcode: GOTO }), target, distanceIn: "offset" };
}

/** A jump of more than 32,767 instructions. Needs Linux 6.6. */
export function jumpFar(target: string): Statement {
  return { slot: slot({ opcode: LONG_GOTO }), target, distanceIn: "immediate" };
}

/** `jumpIf("r2", "!=", 1, "next")`. Comparing `w` registers needs Linux 5.1. */
export function jumpIf<R extends Register>(
  left: R,
  condition: keyof typeof CONDITION,
  right: Operand<R>,
  target: string,
): Statement {
  const destination = registerNumber(left);
  const opcode = (isWide(left) ? CLASS.jump64 : CLASS.jump32) | lookUp("condition", CONDITION, condition);
  return { slot: slot({ ...withOperand(opcode, left, right), destination }), target, distanceIn: "offset" };
}

/** Calls a kernel helper by its number, or a function of this program by its label. */
export function call(callee: number | string): Statement {
  return typeof callee === "string"
    ? { slot: slot({ opcode: CALL, source: LOCAL_CALL }), target: callee, distanceIn: "immediate" }
    : statement({ opcode: CALL, immediate: inRange("helper", callee, 1, 2 ** 31 - 1) });
}

/** Returns `r0`. */
export function exit(): Statement {
  return statement({ opcode: EXIT });
}
