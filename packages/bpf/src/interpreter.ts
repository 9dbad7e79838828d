import { COMPARISONS, OPERATIONS, reverseBytes } from "./arithmetic.ts";
import { ProgramFaultError } from "./errors.ts";
import { type Instruction, LITTLE_ENDIAN, wideImmediate } from "./instruction.ts";
import * as op from "./opcodes.ts";

/** The verifier's own bound on the instructions along one path. */
const MOST_STEPS = 1_000_000;
const STACK_BYTES = 512n;
// Far apart, so that no offset leads from one into the other.
const CONTEXT_ADDRESS = 1n << 48n;
const STACK_TOP = 2n << 48n;

/** Sees the operands of every arithmetic step and comparison. */
export type Observer = (operator: string, left: bigint, right: bigint) => void;

/** Runs a program that uses its read-only context and its stack, but no helper or map. Returns `r0`. */
export function execute(instructions: readonly Instruction[], context: Uint8Array, observe?: Observer): bigint {
  return new Machine(instructions, context, observe).run();
}

class Machine {
  readonly #instructions: readonly Instruction[];
  readonly #context: Uint8Array;
  readonly #observe: Observer | undefined;
  readonly #registers: (bigint | undefined)[] = [];
  /** Bytes by their distance below the top; unwritten ones are holes. */
  readonly #stack: (number | undefined)[] = [];
  #index = 0;

  constructor(instructions: readonly Instruction[], context: Uint8Array, observe: Observer | undefined) {
    this.#instructions = instructions;
    this.#context = context;
    this.#observe = observe;
    this.#registers[1] = CONTEXT_ADDRESS;
    this.#registers[10] = STACK_TOP;
  }

  run(): bigint {
    for (let steps = 0; steps < MOST_STEPS; steps++) {
      const instruction = this.#instructions[this.#index] ?? this.#fault("the program ends without an exit");
      if (instruction.opcode === op.EXIT) return this.#read(0);
      const skipped = this.#step(instruction) ?? 0;
      this.#index += 1 + skipped;
    }
    return this.#fault("the program loops");
  }

  /** Returns how many slots to skip. */
  #step(instruction: Instruction): number | undefined {
    const kind = instruction.opcode & op.CLASS_MASK;
    if (kind === op.CLASS.jump64 || kind === op.CLASS.jump32) {
      return this.#jump(instruction, kind === op.CLASS.jump64 ? 64 : 32);
    }
    if (instruction.opcode === op.LOAD_WIDE) {
      const high = this.#instructions[this.#index + 1] ?? this.#fault("a 64-bit constant lacks its second half");
      if (instruction.source !== 0) this.#fault("maps exist only in a kernel");
      this.#write(instruction.destination, wideImmediate(instruction, high));
      return 1;
    }
    if (kind === op.CLASS.alu64) this.#write(instruction.destination, this.#calculate(instruction, 64));
    else if (kind === op.CLASS.alu32) this.#write(instruction.destination, this.#calculate(instruction, 32));
    else if (instruction.opcode !== op.BARRIER) this.#transfer(instruction, kind);
    return undefined;
  }

  #calculate(instruction: Instruction, bits: number): bigint {
    const { opcode, destination, source, offset } = instruction;
    const code = opcode & op.OPERATION_MASK;
    // A kernel that blinds constants writes zero as `r0 ^= r0`, whatever r0 held.
    if (code === op.ALU["^="] && opcode & op.FROM_REGISTER && source === destination) return 0n;
    if (code === op.BYTE_SWAP) return this.#swapBytes(instruction, bits);
    const operator = code === op.NEGATE ? "*=" : (op.nameOf(op.ALU, code) ?? this.#unknown());
    let left = operator === "=" ? 0n : BigInt.asUintN(bits, this.#read(destination));
    let right = code === op.NEGATE ? -1n : this.#operand(instruction, bits);
    this.#observe?.(operator, left, right);
    if (offset !== 0) {
      left = BigInt.asIntN(bits, left);
      right = BigInt.asIntN(operator === "=" ? Math.abs(offset) : bits, right);
    }
    return BigInt.asUintN(bits, OPERATIONS[operator](left, right, bits));
  }

  #swapBytes({ opcode, destination, immediate: width }: Instruction, bits: number): bigint {
    if (width !== 16 && width !== 32 && width !== 64) this.#unknown();
    this.#observe?.("swap", this.#read(destination), 0n);
    const value = BigInt.asUintN(width, this.#read(destination));
    const toBigEndian = (opcode & op.FROM_REGISTER) !== 0;
    return bits === 64 || toBigEndian === LITTLE_ENDIAN ? reverseBytes(value, width) : value;
  }

  #jump(instruction: Instruction, bits: number): number {
    const { opcode, destination, offset, immediate } = instruction;
    if (opcode === op.GOTO) return offset;
    if (opcode === op.LONG_GOTO) return immediate;
    if (opcode === op.CALL) this.#fault("calls are not interpreted");
    const condition = op.nameOf(op.CONDITION, opcode & op.OPERATION_MASK) ?? this.#unknown();
    const left = BigInt.asUintN(bits, this.#read(destination));
    const right = this.#operand(instruction, bits);
    this.#observe?.(condition, left, right);
    return COMPARISONS[condition](left, right, bits) ? offset : 0;
  }

  #transfer({ opcode, destination, source, offset, immediate }: Instruction, kind: number): void {
    const mode = opcode & op.MODE_MASK;
    const bits = op.SIZE_BITS[op.sizeOf(opcode)];
    if (kind === op.CLASS.ldx && (mode === op.MODE.memory || mode === op.MODE.signed)) {
      const address = this.#read(source) + BigInt(offset);
      const value = this.#load(address, bits / 8);
      if (bits < 32 && address < CONTEXT_ADDRESS + STACK_BYTES)
        this.#observe?.("narrow", this.#load(address & ~3n, 4), 0n);
      this.#write(destination, mode === op.MODE.signed ? BigInt.asUintN(64, BigInt.asIntN(bits, value)) : value);
    } else if (kind !== op.CLASS.ld && mode === op.MODE.memory) {
      const value = kind === op.CLASS.stx ? this.#read(source) : BigInt(immediate);
      this.#store(this.#read(destination) + BigInt(offset), bits / 8, value);
    } else this.#unknown();
  }

  #load(address: bigint, size: number): bigint {
    const inContext = address >= CONTEXT_ADDRESS && address <= CONTEXT_ADDRESS + BigInt(this.#context.length - size);
    const start = inContext ? Number(address - CONTEXT_ADDRESS) : this.#stackPosition(address, size);
    let value = 0n;
    for (let byte = 0; byte < size; byte++) {
      const stored = inContext ? this.#context[start + byte] : this.#stack[start - byte];
      value |= BigInt(stored ?? this.#fault("it reads stack that was never written")) << shiftOf(byte, size);
    }
    return value;
  }

  #store(address: bigint, size: number, value: bigint): void {
    const start = this.#stackPosition(address, size);
    for (let byte = 0; byte < size; byte++) this.#stack[start - byte] = Number((value >> shiftOf(byte, size)) & 0xffn);
  }

  #stackPosition(address: bigint, size: number): number {
    const depth = STACK_TOP - address;
    return depth >= size && depth <= STACK_BYTES ? Number(depth) : this.#fault("the address is out of bounds");
  }

  #operand({ opcode, source, immediate }: Instruction, bits: number): bigint {
    return BigInt.asUintN(bits, opcode & op.FROM_REGISTER ? this.#read(source) : BigInt(immediate));
  }

  #read(register: number): bigint {
    return this.#registers[register] ?? this.#fault(`r${register} is read before it is written`);
  }

  // A kernel that blinds constants uses a twelfth register, r11.
  #write(register: number, value: bigint): void {
    if (register === 10 || register > 11) this.#fault(`r${register} cannot be written`);
    this.#registers[register] = value;
  }

  #unknown(): never {
    return this.#fault(`opcode 0x${this.#instructions[this.#index]?.opcode.toString(16)} is not interpreted`);
  }

  #fault(problem: string): never {
    throw new ProgramFaultError(this.#index, problem);
  }
}

function shiftOf(byte: number, size: number): bigint {
  return BigInt(8 * (LITTLE_ENDIAN ? byte : size - 1 - byte));
}
