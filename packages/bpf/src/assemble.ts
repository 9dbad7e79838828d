import { InvalidInputError } from "@cgwarden/core";
import type { Statement } from "./asm/operands.ts";
import { encode, type Instruction } from "./instruction.ts";

/** Resolves the labels and returns the bytes that the kernel loads. */
export function assemble(statements: readonly Statement[]): Uint8Array {
  const { positions, length } = placeLabels(statements);
  const instructions: Instruction[] = [];
  for (const statement of statements) {
    if ("slots" in statement) instructions.push(...statement.slots);
    if (!("target" in statement)) continue;
    const { slot, target, distanceIn } = statement;
    const position = positions.get(target);
    const refuse = (problem: string): Error =>
      new InvalidInputError("label", target, `instruction ${instructions.length} jumps to it, but ${problem}`);
    if (position === undefined) throw refuse("it is not defined");
    if (position === length) throw refuse("no instruction follows it");
    const distance = position - instructions.length - 1;
    if (distanceIn === "offset" && (distance < -(2 ** 15) || distance >= 2 ** 15)) {
      throw refuse("it is more than 32767 instructions away");
    }
    instructions.push({ ...slot, [distanceIn]: distance });
  }
  return encode(instructions);
}

function placeLabels(statements: readonly Statement[]): { positions: Map<string, number>; length: number } {
  const positions = new Map<string, number>();
  let length = 0;
  for (const statement of statements) {
    if (!("label" in statement)) length += "slots" in statement ? statement.slots.length : 1;
    else if (positions.has(statement.label)) throw new InvalidInputError("label", statement.label, "defined twice");
    else positions.set(statement.label, length);
  }
  return { positions, length };
}
