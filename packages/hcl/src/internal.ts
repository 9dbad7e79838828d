// Shared by the cgwarden packages only. Nothing here is covered by the compatibility promise.
export { diagnose, quote, suggest } from "./diagnostics.ts";
export { parseDuration } from "./duration.ts";
export { charge, objectValue } from "./eval/api.ts";
export { compileRegex, regexMatches, regexProblem } from "./regex.ts";
export { regexWeight } from "./regex-weight.ts";
export { readLimited } from "./source.ts";
export { isJson } from "./syntax/json.ts";
export { loadYamlWith } from "./yaml/load.ts";
export { yamlQuotedOrLiteral } from "./yaml/strings.ts";
