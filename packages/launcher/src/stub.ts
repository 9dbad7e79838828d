/** The machine code of `stub/*.S`, with each ELF machine number. `pnpm check:stub` compares them. */
export const STUBS = {
  x64: {
    machine: 62,
    code: "bb000241008b03488b7b10488b7318488b53204c8b53284c8b43304c8b4b380f05891c2500004100890425040041008b4b0c4885c00f444b080f484b0489cbebc4",
  },
  arm64: {
    machine: 183,
    code: "3408a0d293020891680240b9600641a9620e42a9641643a9010000d49302002969aa40296b0e40b91f0000f14b018b1a33b18b1af5ffff17",
  },
} as const;

/** Where the stub stores the last step's address and result, as two 32-bit words. */
export const RECORD = 0x410000;
export const RECORD_BYTES = 8;
/** Where the stub starts walking. */
export const FIRST_STEP = 0x410200;
