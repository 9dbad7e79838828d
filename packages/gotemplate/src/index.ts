export { compareText, fromBytes, toBytes } from "./bytes.ts";
export { FunctionError, type Limits, type Position, TemplateError } from "./errors.ts";
export { type ParseOptions, parseTemplate, type RenderOptions, type Template } from "./template.ts";
export {
  type CollectionType,
  type Execution,
  type Functions,
  fromJson,
  func,
  GoFunction,
  type GoMap,
  isList,
  isNil,
  isTrue,
  Struct,
  sortedEntries,
  typed,
  typeName,
  type Value,
  variadic,
} from "./values.ts";
