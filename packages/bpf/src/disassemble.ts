import { decode, type Instruction, wideImmediate } from "./instruction.ts";
import * as op from "./opcodes.ts";

/**
 * A listing in the form of `bpftool prog dump xlated`, one line an instruction. Helpers and maps appear by number,
 * since their names live in the kernel.
 */
export function disassemble(program: Uint8Array): string {
  const instructions = decode(program);
  let listing = "";
  for (let index = 0; index < instructions.length; index++) {
    const instruction = instructions[index] as Instruction;
    const text = describe(instruction, instructions[index + 1]) ?? "invalid";
    listing += `${String(index).padStart(4)}: (${instruction.opcode.toString(16).padStart(2, "0")}) ${text}\n`;
    if (instruction.opcode === op.LOAD_WIDE) index++;
  }
  return listing;
}

function describe(instruction: Instruction, next: Instruction | undefined): string | undefined {
  switch (instruction.opcode & op.CLASS_MASK) {
    case op.CLASS.alu32:
      return describeAlu(instruction, "w");
    case op.CLASS.alu64:
      return describeAlu(instruction, "r");
    case op.CLASS.jump32:
      return describeJump(instruction, "w");
    case op.CLASS.jump64:
      return describeJump(instruction, "r");
    case op.CLASS.ld:
      return describeSpecialLoad(instruction, next);
    case op.CLASS.ldx:
      return describeLoad(instruction);
    default:
      return describeStore(instruction);
  }
}

function describeAlu(
  { opcode, destination, source, offset, immediate }: Instruction,
  prefix: string,
): string | undefined {
  const code = opcode & op.OPERATION_MASK;
  const target = `${prefix}${destination}`;
  const fromRegister = (opcode & op.FROM_REGISTER) !== 0;
  if (code === op.NEGATE) return `${target} = -${target}`;
  if (code === op.BYTE_SWAP) {
    const order = fromRegister ? "be" : "le";
    return `r${destination} = ${prefix === "r" ? "bswap" : order}${immediate} r${destination}`;
  }
  const operator = op.nameOf(op.ALU, code);
  const sign = offset === 1 && (operator === "/=" || operator === "%=") ? "s" : "";
  const cast = operator === "=" && offset !== 0 ? `(s${offset})` : "";
  return operator && `${target} ${sign}${operator} ${fromRegister ? `${cast}${prefix}${source}` : immediate}`;
}

function describeJump(
  { opcode, destination, source, offset, immediate }: Instruction,
  prefix: string,
): string | undefined {
  if (opcode === op.EXIT) return "exit";
  if (opcode === op.GOTO) return `goto pc${signed(offset)}`;
  if (opcode === op.LONG_GOTO) return `gotol pc${signed(immediate)}`;
  if (opcode === op.CALL) return source === op.LOCAL_CALL ? `call pc${signed(immediate)}` : `call unknown#${immediate}`;
  const condition = op.nameOf(op.CONDITION, opcode & op.OPERATION_MASK);
  const right = opcode & op.FROM_REGISTER ? `${prefix}${source}` : `0x${(immediate >>> 0).toString(16)}`;
  return condition && `if ${prefix}${destination} ${condition} ${right} goto pc${signed(offset)}`;
}

function describeSpecialLoad(instruction: Instruction, next: Instruction | undefined): string | undefined {
  const { opcode, destination, source, immediate } = instruction;
  const packet = `r0 = *(${op.sizeOf(opcode)} *)skb`;
  if ((opcode & op.MODE_MASK) === op.MODE.absolute) return `${packet}[${immediate}]`;
  if ((opcode & op.MODE_MASK) === op.MODE.indirect) return `${packet}[r${source} + ${immediate}]`;
  if (opcode !== op.LOAD_WIDE || !next) return undefined;
  // The source register says what the constant stands for: 1 is a map, and 2 a place in a map's first value.
  if (source === 1) return `r${destination} = map[id:${immediate}]`;
  if (source === 2) return `r${destination} = map[id:${immediate}][0]+${next.immediate}`;
  return `r${destination} = 0x${wideImmediate(instruction, next).toString(16)}`;
}

function describeLoad({ opcode, destination, source, offset }: Instruction): string | undefined {
  const mode = opcode & op.MODE_MASK;
  if (mode !== op.MODE.memory && mode !== op.MODE.signed) return undefined;
  const size = mode === op.MODE.signed ? op.sizeOf(opcode).replace("u", "s") : op.sizeOf(opcode);
  return `r${destination} = *(${size} *)(r${source} ${signed(offset)})`;
}

function describeStore({ opcode, destination, source, offset, immediate }: Instruction): string | undefined {
  if (opcode === op.BARRIER) return "nospec";
  const address = `(${op.sizeOf(opcode)} *)(r${destination} ${signed(offset)})`;
  const fromRegister = (opcode & op.CLASS_MASK) === op.CLASS.stx;
  if ((opcode & op.MODE_MASK) === op.MODE.memory) return `*${address} = ${fromRegister ? `r${source}` : immediate}`;
  if ((opcode & op.MODE_MASK) !== op.MODE.atomic || !fromRegister) return undefined;
  const family = op.sizeOf(opcode) === "u64" ? "atomic64" : "atomic";
  if (immediate === op.ATOMIC.cmpxchg) return `r0 = ${family}_cmpxchg(${address}, r0, r${source})`;
  if (immediate === op.ATOMIC.xchg) return `r${source} = ${family}_xchg(${address}, r${source})`;
  const name = op.nameOf(op.ATOMIC, immediate & ~op.ATOMIC_FETCH);
  if (name && immediate & op.ATOMIC_FETCH) return `r${source} = ${family}_fetch_${name}(${address}, r${source})`;
  return name && `lock *${address} ${op.nameOf(op.ALU, immediate)} r${source}`;
}

function signed(value: number): string {
  return value < 0 ? `${value}` : `+${value}`;
}
