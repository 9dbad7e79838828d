import { endianness } from "node:os";
import { InvalidInputError } from "@cgwarden/core";

const INSTRUCTION_BYTES = 8;
/** Programs and `bpf()` arguments are in the host's byte order. */
export const LITTLE_ENDIAN = endianness() === "LE";

/** One 8-byte slot of a program. */
export interface Instruction {
  readonly opcode: number;
  readonly destination: number;
  readonly source: number;
  readonly offset: number;
  readonly immediate: number;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function encode(instructions: readonly Instruction[]): Uint8Array {
  const program = new Uint8Array(instructions.length * INSTRUCTION_BYTES);
  const view = viewOf(program);
  instructions.forEach(({ opcode, destination, source, offset, immediate }, index) => {
    const at = index * INSTRUCTION_BYTES;
    view.setUint8(at, opcode);
    view.setUint8(at + 1, LITTLE_ENDIAN ? (source << 4) | destination : (destination << 4) | source);
    view.setInt16(at + 2, offset, LITTLE_ENDIAN);
    view.setInt32(at + 4, immediate, LITTLE_ENDIAN);
  });
  return program;
}

export function countInstructions(program: Uint8Array): number {
  if (!(program instanceof Uint8Array)) throw new InvalidInputError("program", program, "expected a Uint8Array");
  if (program.length % INSTRUCTION_BYTES !== 0) {
    throw new InvalidInputError("program length", program.length, "an instruction takes 8 bytes");
  }
  return program.length / INSTRUCTION_BYTES;
}

export function decode(program: Uint8Array): Instruction[] {
  const length = countInstructions(program);
  const view = viewOf(program);
  return Array.from({ length }, (_, index) => {
    const at = index * INSTRUCTION_BYTES;
    const registers = view.getUint8(at + 1);
    return {
      opcode: view.getUint8(at),
      destination: LITTLE_ENDIAN ? registers & 0xf : registers >> 4,
      source: LITTLE_ENDIAN ? registers >> 4 : registers & 0xf,
      offset: view.getInt16(at + 2, LITTLE_ENDIAN),
      immediate: view.getInt32(at + 4, LITTLE_ENDIAN),
    };
  });
}

/** The unsigned constant of a two-slot load. */
export function wideImmediate(low: Instruction, high: Instruction): bigint {
  return (BigInt(high.immediate >>> 0) << 32n) | BigInt(low.immediate >>> 0);
}
