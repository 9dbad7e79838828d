export type { CoreLedger } from "./cores/ledger.ts";
export { describeDevices } from "./groups/apply.ts";
export { inspect, type Reading } from "./inspect/inspected.ts";
export { Cgroupfs, isGone, kernelError } from "./kernel/cgroupfs.ts";
export {
  hugetlbRefusal,
  hugetlbSettings,
  pidsSettings,
  readHugetlbLimits,
  readPidsLimits,
  readPidsStats,
  workingSetOf,
} from "./kernel/common-controllers.ts";
export { cpuExtrasRefusal, IDLE_FILE, readCpuExtras, withCpuExtras } from "./kernel/cpu-extras.ts";
export { Features, type ReaderOf, type ReadFile } from "./kernel/features.ts";
export { otherRefusal, readOtherLimits } from "./kernel/other-files.ts";
export { decimalAt, fieldOf, numberOf, parseDisk, parseLimit } from "./kernel/parse.ts";
export { type CurrentText, holdsBytes, type Setting } from "./kernel/settings.ts";
export { freezeTimeout, killProcesses } from "./kernel/signals.ts";
export { hostHasSwap, NO_SWAP_ACCOUNTING } from "./kernel/swap.ts";
export type * from "./migration/old-tree.ts";
export type { ParentPath } from "./names.ts";
export {
  controllerOf,
  explainAbsence,
  notAskedFor,
  OPTIONAL_CONTROLLERS,
  requireControllers,
} from "./tree/controllers.ts";
export type * from "./tree/dialect.ts";
export { type DirectoryNames, Layout, type Location } from "./tree/layout.ts";
export { defineProvider } from "./tree/provider.ts";
