export {
  type Diagnostic,
  formatDiagnostic,
  HclError,
  type Place,
  type Position,
  type Source,
} from "./diagnostics.ts";
export { convert, dataValue, evaluate, readType } from "./eval/api.ts";
export { expandBlocks, type ScopedBlock } from "./eval/dynamic.ts";
export { type HclFunction, Scope, type ScopeOptions } from "./eval/scope.ts";
export { fileFunctions } from "./functions/files.ts";
export { standardFunctions } from "./functions/standard.ts";
export { LIMITS } from "./limits.ts";
export { decodeSource } from "./source.ts";
export { parseExpression, parseHcl } from "./syntax/body.ts";
export { parseHcl1 } from "./syntax/hcl1.ts";
export { parseJson } from "./syntax/json.ts";
export type { Attribute, Block, Body, Data, Expression, Member, Reference } from "./syntax/tree.ts";
export { HclLimitError } from "./values/failure.ts";
export { type BigFloat, formatNumber } from "./values/number.ts";
export { type Type, typeOf } from "./values/types.ts";
export { isMapping, isNumber, isSequence, type Mapping, type Sequence, type Value } from "./values/value.ts";
