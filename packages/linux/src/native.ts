import { createRequire } from "node:module";
import type * as Koffi from "koffi";

interface Native {
  readonly koffi: typeof Koffi;
  readonly syscall: (...words: (number | bigint)[]) => number | bigint;
}

let loaded: Native | undefined;

/** Loads koffi on first use, so that importing this package costs nothing. */
export function native(): Native {
  if (loaded === undefined) {
    const koffi: typeof Koffi = createRequire(import.meta.url)("koffi");
    // Both ABIs pass variadic integers as they do fixed ones, and koffi calls a fixed signature faster.
    loaded = { koffi, syscall: koffi.load(null).func("syscall", "long", Array(7).fill("long")) };
  }
  return loaded;
}
