import { collectionFunctions } from "./collections.ts";
import type { Functions } from "./define.ts";
import { encodingFunctions } from "./encoding.ts";
import { formatFunctions } from "./format.ts";
import { hashFunctions } from "./hashes.ts";
import { numericFunctions } from "./numeric.ts";
import { stringFunctions } from "./strings.ts";

/** The functions that read nothing outside their arguments. `try`, `can` and `convert` are always there. */
export const standardFunctions: Functions = {
  ...collectionFunctions,
  ...encodingFunctions,
  ...formatFunctions,
  ...hashFunctions,
  ...numericFunctions,
  ...stringFunctions,
};
