import { consul } from "./access.ts";
import { apiOnly, attribute, block, blocks, label, mapBlock, namedBlocks, newer, type Struct } from "./fields.ts";
import { affinity, constraint, spread } from "./placement.ts";
import { networkResource, volumeRequest } from "./resources.ts";
import { service } from "./service.ts";
import { restartPolicy, scalingPolicy, task } from "./task.ts";

const disconnectStrategy: Struct = {
  LostAfter: attribute("lost_after", "duration?"),
  StopOnClientAfter: attribute("stop_on_client_after", "duration?"),
  Replace: attribute("replace", "bool?"),
  Reconcile: attribute("reconcile", "text?"),
};

const reschedulePolicy: Struct = {
  Attempts: attribute("attempts", "integer?"),
  Interval: attribute("interval", "duration?"),
  Delay: attribute("delay", "duration?"),
  DelayFunction: attribute("delay_function", "text?"),
  MaxDelay: attribute("max_delay", "duration?"),
  Unlimited: attribute("unlimited", "bool?"),
};

const ephemeralDisk: Struct = {
  Sticky: attribute("sticky", "bool?"),
  Migrate: attribute("migrate", "bool?"),
  SizeMB: attribute("size", "integer?"),
};

const updateStrategy: Struct = {
  Stagger: attribute("stagger", "duration?"),
  MaxParallel: attribute("max_parallel", "integer?"),
  HealthCheck: attribute("health_check", "text?"),
  MinHealthyTime: attribute("min_healthy_time", "duration?"),
  HealthyDeadline: attribute("healthy_deadline", "duration?"),
  ProgressDeadline: attribute("progress_deadline", "duration?"),
  Canary: attribute("canary", "integer?"),
  AutoRevert: attribute("auto_revert", "bool?"),
  AutoPromote: attribute("auto_promote", "bool?"),
};

const migrateStrategy: Struct = {
  MaxParallel: attribute("max_parallel", "integer?"),
  HealthCheck: attribute("health_check", "text?"),
  MinHealthyTime: attribute("min_healthy_time", "duration?"),
  HealthyDeadline: attribute("healthy_deadline", "duration?"),
};

export const taskGroup: Struct = {
  Name: label,
  Count: attribute("count", "integer?"),
  Constraints: blocks("constraint", constraint),
  Affinities: blocks("affinity", affinity),
  Tasks: blocks("task", task),
  Spreads: blocks("spread", spread),
  Volumes: namedBlocks("volume", volumeRequest),
  RestartPolicy: block("restart", restartPolicy),
  Disconnect: block("disconnect", disconnectStrategy),
  ReschedulePolicy: block("reschedule", reschedulePolicy),
  EphemeralDisk: block("ephemeral_disk", ephemeralDisk),
  Update: block("update", updateStrategy),
  Migrate: block("migrate", migrateStrategy),
  Networks: blocks("network", networkResource),
  Meta: mapBlock("meta", "textMap"),
  Services: blocks("service", service),
  ShutdownDelay: attribute("shutdown_delay", "duration?"),
  MaxRunDuration: newer(attribute("max_run_duration", "duration?")),
  StopAfterClientDisconnect: attribute("stop_after_client_disconnect", "duration?"),
  MaxClientDisconnect: attribute("max_client_disconnect", "duration?"),
  Scaling: block("scaling", scalingPolicy),
  Consul: block("consul", consul),
  PreventRescheduleOnLost: attribute("prevent_reschedule_on_lost", "bool?"),
};

const multiregionStrategy: Struct = {
  MaxParallel: attribute("max_parallel", "integer?"),
  OnFailure: attribute("on_failure", "text?"),
};

const multiregionRegion: Struct = {
  Name: label,
  Count: attribute("count", "integer?"),
  Datacenters: attribute("datacenters", "texts"),
  NodePool: attribute("node_pool", "text"),
  Meta: mapBlock("meta", "textMap"),
};

const multiregion: Struct = {
  Strategy: block("strategy", multiregionStrategy),
  Regions: blocks("region", multiregionRegion),
};

export const periodicConfig: Struct = {
  Enabled: attribute("enabled", "bool?"),
  Spec: attribute("cron", "text?"),
  Specs: attribute("crons", "texts"),
  SpecType: apiOnly("text?"),
  ProhibitOverlap: attribute("prohibit_overlap", "bool?"),
  TimeZone: attribute("time_zone", "text?"),
};

const parameterizedJobConfig: Struct = {
  Payload: attribute("payload", "text"),
  MetaRequired: attribute("meta_required", "texts"),
  MetaOptional: attribute("meta_optional", "texts"),
};

const jobUILink: Struct = {
  Label: attribute("label", "text"),
  URL: attribute("url", "text"),
};

const jobUIConfig: Struct = {
  Description: attribute("description", "text"),
  Links: blocks("link", jobUILink),
};

export const job: Struct = {
  Region: attribute("region", "text?"),
  Namespace: attribute("namespace", "text?"),
  ID: attribute("id", "text?"),
  Name: attribute("name", "text?"),
  Type: attribute("type", "text?"),
  Priority: attribute("priority", "integer?"),
  AllAtOnce: attribute("all_at_once", "bool?"),
  Datacenters: attribute("datacenters", "texts"),
  NodePool: attribute("node_pool", "text?"),
  Constraints: blocks("constraint", constraint),
  Affinities: blocks("affinity", affinity),
  TaskGroups: blocks("group", taskGroup),
  Update: block("update", updateStrategy),
  Multiregion: block("multiregion", multiregion),
  Spreads: blocks("spread", spread),
  Periodic: block("periodic", periodicConfig),
  ParameterizedJob: block("parameterized", parameterizedJobConfig),
  Reschedule: block("reschedule", reschedulePolicy),
  Migrate: block("migrate", migrateStrategy),
  Meta: mapBlock("meta", "textMap"),
  UI: block("ui", jobUIConfig),
  Stop: apiOnly("bool?"),
  ParentID: apiOnly("text?"),
  Dispatched: apiOnly("bool"),
  DispatchIdempotencyToken: apiOnly("text?"),
  Payload: apiOnly("text?"),
  ConsulNamespace: apiOnly("text?"),
  VaultNamespace: apiOnly("text?"),
  NomadTokenID: apiOnly("text?"),
  Status: apiOnly("text?"),
  StatusDescription: apiOnly("text?"),
  Stable: apiOnly("bool?"),
  Version: apiOnly("integer?"),
  SubmitTime: apiOnly("integer?"),
  CreateIndex: apiOnly("integer?"),
  ModifyIndex: apiOnly("integer?"),
  JobModifyIndex: apiOnly("integer?"),
  VersionTag: apiOnly("anyMap"),
};
