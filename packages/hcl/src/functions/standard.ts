import { collectionFunctions } from "./collections.ts";
import type { Functions } from "./define.ts";
import { encodingFunctions } from "./encoding.ts";
import { formatFunctions } from "./format.ts";
import { hashFunctions } from "./hashes.ts";
import { networkFunctions } from "./network.ts";
import { numericFunctions } from "./numeric.ts";
import { stringFunctions } from "./strings.ts";
import { timeFunctions } from "./time.ts";
import { yamlDecode } from "./yaml-decode.ts";
import { yamlEncode } from "./yaml-encode.ts";

/** The functions that read nothing outside their arguments. `try`, `can` and `convert` are always there. */
export const standardFunctions: Functions = {
  ...collectionFunctions,
  ...encodingFunctions,
  ...formatFunctions,
  ...hashFunctions,
  ...numericFunctions,
  ...networkFunctions,
  ...stringFunctions,
  ...timeFunctions,
  yamldecode: yamlDecode,
  yamlencode: yamlEncode,
};
