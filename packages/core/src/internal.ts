// Shared by the cgwarden packages only. Nothing here is covered by the compatibility promise.
export { difference, intersection, isSubset, sameSet, union } from "./cpu-set.ts";
export { deviceRuleProblem } from "./device-rules.ts";
export { errnoOf } from "./errors.ts";
