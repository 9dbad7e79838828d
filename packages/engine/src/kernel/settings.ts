import type { Limit } from "@cgwarden/core";
import { parseLimit } from "./parse.ts";

/** One write that puts a limit in force. */
export interface Setting {
  /** A path into `Limits`. */
  readonly limit: string;
  readonly path: string;
  readonly value: string;
  /** Whether the file's text means `value`, where the kernel reads it back in other words. */
  readonly holds?: (found: string) => boolean;
  /** The write may reclaim memory, which takes long in a group that has processes. */
  readonly reclaims?: boolean;
  /** The kernel may drop the write or read it back in other words, so it is drift only if the text then changes. */
  readonly isAdvice?: boolean;
}

/** A file's present text. In a group that was just made it is `initial`, with no system call. */
export type CurrentText = (path: string, initial: string) => string;

const PAGE_SIZES = [2 ** 12, 2 ** 14, 2 ** 16];

/** The kernel rounds a byte limit down to a whole number of pages. */
export function holdsBytes(wanted: Limit, pageSizes: readonly number[] = PAGE_SIZES): (found: string) => boolean {
  return (text) => {
    const found = parseLimit(text);
    return wanted === "max" ? found === "max" : pageSizes.some((size) => found === wanted - (wanted % size));
  };
}
