// Shared by the cgwarden packages only. Nothing here is covered by the compatibility promise.
export { BOOKKEEPING } from "./defaults.ts";
export { parseCapability } from "./driver/capabilities.ts";
export { LIMIT_SETTINGS } from "./driver/read.ts";
export { describeConstraint, resolveTarget } from "./runtime/constraint.ts";
