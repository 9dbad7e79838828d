// Shared by the cgwarden packages only. Nothing here is covered by the compatibility promise.
export { DEFAULT_PERIOD_MICROS, quotaMicros } from "./check-limits.ts";
export { difference, intersection, isSubset, sameSet, union } from "./cpu-set.ts";
export { type DevicePolicy, lettersOf, resolveDevicePolicy } from "./device-policy.ts";
export { deviceRuleProblem } from "./device-rules.ts";
export { describeDevices } from "./engine/apply.ts";
export { controllerOf, explainAbsence, requireControllers } from "./engine/controllers.ts";
export type * from "./engine/dialect.ts";
export { Layout, type Site } from "./engine/layout.ts";
export { defineProvider } from "./engine/provider.ts";
export { errnoOf } from "./errors.ts";
export { Cgroupfs, isGone, kernelError } from "./kernel/cgroupfs.ts";
export {
  hugetlbRefusal,
  hugetlbSettings,
  pidsSettings,
  readHugetlbLimits,
  readPidsLimits,
} from "./kernel/common-controllers.ts";
export { Features, type ReadFile } from "./kernel/features.ts";
export { decimalAt, fieldOf, numberOf, parseDisk, parseLimit } from "./kernel/parse.ts";
export { holdsBytes, type Present, type Setting } from "./kernel/settings.ts";
export { freezeTimeout, killProcesses } from "./kernel/signals.ts";
export { hostHasSwap, NO_SWAP_ACCOUNTING } from "./kernel/swap.ts";
export { retry, Serial } from "./kernel/wait.ts";
export { defined, mergeDisks, namedLimits } from "./limit-paths.ts";
export type { ParentPath } from "./names.ts";
