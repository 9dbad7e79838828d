// The encoding of RFC 9669. An opcode is:
//   arithmetic and jumps   [ operation:4 | source:1 | class:3 ]
//   loads and stores       [ mode:3      | size:2   | class:3 ]

export const CLASS = { ld: 0, ldx: 1, st: 2, stx: 3, alu32: 4, jump64: 5, jump32: 6, alu64: 7 } as const;
export const CLASS_MASK = 0x07;
export const OPERATION_MASK = 0xf0;
export const MODE_MASK = 0xe0;
const SIZE_MASK = 0x18;
export const FROM_REGISTER = 0x08;

export const ALU = {
  "+=": 0x00,
  "-=": 0x10,
  "*=": 0x20,
  "/=": 0x30,
  "|=": 0x40,
  "&=": 0x50,
  "<<=": 0x60,
  ">>=": 0x70,
  "%=": 0x90,
  "^=": 0xa0,
  "=": 0xb0,
  "s>>=": 0xc0,
} as const;
export const NEGATE = 0x80;
export const BYTE_SWAP = 0xd0;

export const CONDITION = {
  "==": 0x10,
  ">": 0x20,
  ">=": 0x30,
  "&": 0x40,
  "!=": 0x50,
  "s>": 0x60,
  "s>=": 0x70,
  "<": 0xa0,
  "<=": 0xb0,
  "s<": 0xc0,
  "s<=": 0xd0,
} as const;
export const GOTO = 0x05;
export const LONG_GOTO = 0x06;
export const CALL = 0x85;
export const EXIT = 0x95;
/** In a call's source register: the target is a function of the same program. */
export const LOCAL_CALL = 1;

export const MODE = { absolute: 0x20, indirect: 0x40, memory: 0x60, signed: 0x80, atomic: 0xc0 } as const;
export const SIZE = { u32: 0x00, u16: 0x08, u8: 0x10, u64: 0x18 } as const;
export const SIZE_BITS = { u8: 8, u16: 16, u32: 32, u64: 64 } as const;
/** The one instruction that takes two slots. */
export const LOAD_WIDE = 0x18;
/** A speculation barrier, which only the verifier inserts. */
export const BARRIER = 0xc2;

export const ATOMIC = { add: 0x00, or: 0x40, and: 0x50, xor: 0xa0, xchg: 0xe1, cmpxchg: 0xf1 } as const;
export const ATOMIC_FETCH = 0x01;

export function nameOf<Name extends string>(table: Readonly<Record<Name, number>>, code: number): Name | undefined {
  for (const name in table) if (table[name] === code) return name;
  return undefined;
}

export function sizeOf(opcode: number): keyof typeof SIZE {
  return nameOf(SIZE, opcode & SIZE_MASK) as keyof typeof SIZE;
}
