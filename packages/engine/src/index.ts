export type { CoreLedger } from "./cores/ledger.ts";
export { describeDevices } from "./groups/apply.ts";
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
export { type CurrentText, holdsBytes, type Setting } from "./kernel/settings.ts";
export { freezeTimeout, killProcesses } from "./kernel/signals.ts";
export { hostHasSwap, NO_SWAP_ACCOUNTING } from "./kernel/swap.ts";
export type * from "./migration/old-tree.ts";
export type { ParentPath } from "./names.ts";
export { controllerOf, explainAbsence, requireControllers } from "./tree/controllers.ts";
export type * from "./tree/dialect.ts";
export { type DirectoryNames, Layout, type Location } from "./tree/layout.ts";
export { defineProvider } from "./tree/provider.ts";
