export { checkFileName, checkLimits, DEFAULT_PERIOD_MICROS, quotaMicros, reservesCores } from "./check-limits.ts";
export { difference, intersection, isSubset, sameSet, union } from "./cpu-set.ts";
export { type DevicePolicy, lettersOf, resolveDevicePolicy } from "./device-policy.ts";
export { deviceRuleProblem } from "./device-rules.ts";
export { errnoOf } from "./errors.ts";
export { defined, mergeDisks, mergeLimits, namedLimits } from "./limit-paths.ts";
export { retry, Serial } from "./wait.ts";
