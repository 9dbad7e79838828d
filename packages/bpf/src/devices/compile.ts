import { type DeviceRule, InvalidInputError } from "@cgwarden/core";
import { alu, exit, jumpIf, label, load, move } from "../asm/index.ts";
import type { Statement } from "../asm/operands.ts";
import { assemble } from "../assemble.ts";
import { CONTEXT, TYPE_CODE } from "./context.ts";
import { type Exception, resolvePolicy } from "./policy.ts";

/** Keeps a program within the verifier's 8192 pending branches. */
const MOST_EXCEPTIONS = 1000;
const TYPE_MASK = 0xffff;

/**
 * A device program that decides as v1's controller does after `rules` were written in order to a cgroup that denied
 * everything. It uses only instructions that Linux 4.15 has.
 */
export function compileDeviceRules(rules: readonly DeviceRule[]): Uint8Array {
  const { allowByDefault, exceptions } = resolvePolicy(rules);
  if (exceptions.length > MOST_EXCEPTIONS) {
    const problem = `a filter holds ${MOST_EXCEPTIONS} devices at most; use * for the minor number`;
    throw new InvalidInputError("number of device rules", exceptions.length, problem);
  }
  // Each test loads its field afresh. The verifier then carries no knowledge from one exception to the next, so its
  // work grows with their number and not with its square.
  const blocks = exceptions.flatMap((exception, index) => {
    const next = `after ${index}`;
    return [
      ...requireNumber(CONTEXT.major, exception.major, next),
      ...requireNumber(CONTEXT.minor, exception.minor, next),
      load("r2", "u32", "r1", CONTEXT.accessAndType),
      ...(allowByDefault ? requireAnyAccess(exception, next) : requireOnlyAccess(exception, next)),
      ...verdict(!allowByDefault),
      label(next),
    ];
  });
  return assemble([...blocks, ...verdict(allowByDefault)]);
}

function requireNumber(field: number, id: number | "*", otherwise: string): Statement[] {
  return id === "*" ? [] : [load("r2", "u32", "r1", field), jumpIf("r2", "!=", id, otherwise)];
}

/** An allowance must cover every bit asked for: with its bits cleared, only the type is left. */
function requireOnlyAccess({ type, accessBits }: Exception, otherwise: string): Statement[] {
  return [alu("w2", "&=", ~(accessBits << 16)), jumpIf("r2", "!=", TYPE_CODE[type], otherwise)];
}

/** A denial applies if it has any bit asked for. */
function requireAnyAccess({ type, accessBits }: Exception, otherwise: string): Statement[] {
  return [
    move("w3", "w2"),
    alu("w3", "&=", accessBits << 16),
    jumpIf("r3", "==", 0, otherwise),
    alu("w2", "&=", TYPE_MASK),
    jumpIf("r2", "!=", TYPE_CODE[type], otherwise),
  ];
}

function verdict(allow: boolean): Statement[] {
  return [move("w0", allow ? 1 : 0), exit()];
}
