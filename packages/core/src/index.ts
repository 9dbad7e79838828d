export type * from "./backend.ts";
export { sleep, systemClock } from "./clock.ts";
export { type CpuSet, formatCpuSet, parseCpuSet } from "./cpu-set.ts";
export { DEFAULT_DEVICE_RULES, formatDeviceRule, parseDeviceRule } from "./device-rules.ts";
export {
  CgroupError,
  CoresUnavailableError,
  InvalidInputError,
  KernelError,
  type KernelFailure,
  UnfitHostError,
  type UnfitReason,
  UnsupportedLimitError,
} from "./errors.ts";
export type * from "./host.ts";
export type * from "./inspected.ts";
export { withoutUnsupported } from "./limit-paths.ts";
export type * from "./limits.ts";
export type * from "./managed.ts";
export { limitsFromOci, type OciResources } from "./oci.ts";
export type * from "./ports.ts";
export type * from "./provider.ts";
export type * from "./stats.ts";
