export {
  type Diagnostic,
  diagnose,
  formatDiagnostic,
  HclError,
  type Place,
  type Position,
  quote,
  type Source,
  suggest,
} from "./diagnostics.ts";
export { parseDuration } from "./duration.ts";
export { charge, convert, dataValue, evaluate, objectValue, readType } from "./eval/api.ts";
export { expandBlocks, type ScopedBlock } from "./eval/dynamic.ts";
export { type HclFunction, Scope, type ScopeOptions } from "./eval/scope.ts";
export { fileFunctions } from "./functions/files.ts";
export { standardFunctions } from "./functions/standard.ts";
export { LIMITS } from "./limits.ts";
export { regexMatches, regexProblem } from "./regex.ts";
export { decodeSource, readLimited } from "./source.ts";
export { parseExpression, parseHcl } from "./syntax/body.ts";
export { parseHcl1 } from "./syntax/hcl1.ts";
export { isJson, parseJson } from "./syntax/json.ts";
export type { Attribute, Block, Body, Data, Expression, Member, Reference } from "./syntax/tree.ts";
export { HclLimitError } from "./values/failure.ts";
export { type BigFloat, formatNumber } from "./values/number.ts";
export { type Type, typeOf } from "./values/types.ts";
export { isMapping, isNumber, isSequence, type Mapping, type Sequence, type Value } from "./values/value.ts";
