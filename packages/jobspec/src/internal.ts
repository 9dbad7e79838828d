// Shared by the cgwarden packages only. Nothing here is covered by the compatibility promise.

export { type ArtifactSource, type Checksum, readArtifactSource, readChecksum } from "./artifact-source.ts";
export {
  type Action,
  actionsOf,
  cronsOf,
  type Parameterized,
  type Periodic,
  parameterizedOf,
  payloadFileOf,
  periodicOf,
} from "./batch.ts";
export { findUnknownFields } from "./check/unknown-fields.ts";
export { BOOKKEEPING } from "./defaults.ts";
export { devicesOf, gpuModelOf } from "./devices.ts";
export { parseCapability } from "./driver/capabilities.ts";
export { LIMIT_SETTINGS, type LimitConfig, readLimitSettings } from "./driver/limits.ts";
export { isSupportedDriver, readCapabilities, readSettings } from "./driver/read.ts";
export type { Settings } from "./driver/settings.ts";
export { describeConstraint, resolveTarget } from "./runtime/constraint.ts";
export { allServices, consulOf, type Service, type ServiceCheck, servicesOf } from "./service.ts";
export {
  type Artifact,
  artifactsOf,
  type VolumeMount,
  type VolumeRequest,
  volumeMountsOf,
  volumesOf,
} from "./task-data.ts";
