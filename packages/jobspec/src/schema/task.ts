import { consul, secret, vault, workloadIdentity } from "./access.ts";
import { apiOnly, attribute, block, blocks, label, mapBlock, type Struct } from "./fields.ts";
import { affinity, constraint } from "./placement.ts";
import { logConfig, resources, volumeMount } from "./resources.ts";
import { service } from "./service.ts";

const taskLifecycle: Struct = {
  Hook: attribute("hook", "text"),
  Sidecar: attribute("sidecar", "bool"),
};

export const restartPolicy: Struct = {
  Interval: attribute("interval", "duration?"),
  Attempts: attribute("attempts", "integer?"),
  Delay: attribute("delay", "duration?"),
  Mode: attribute("mode", "text?"),
  RenderTemplates: attribute("render_templates", "bool?"),
};

const taskArtifact: Struct = {
  GetterSource: attribute("source", "text?"),
  GetterOptions: mapBlock("options", "textMap"),
  GetterHeaders: mapBlock("headers", "textMap"),
  GetterMode: attribute("mode", "text?"),
  GetterInsecure: attribute("insecure", "bool?"),
  RelativeDest: attribute("destination", "text?"),
  Chown: attribute("chown", "bool"),
};

export const changeScript: Struct = {
  Command: attribute("command", "text?"),
  Args: attribute("args", "texts"),
  Timeout: attribute("timeout", "duration?"),
  FailOnError: attribute("fail_on_error", "bool?"),
};

const waitConfig: Struct = {
  Min: attribute("min", "duration?"),
  Max: attribute("max", "duration?"),
};

export const template: Struct = {
  SourcePath: attribute("source", "text?"),
  DestPath: attribute("destination", "text?"),
  EmbeddedTmpl: attribute("data", "text?"),
  ChangeMode: attribute("change_mode", "text?"),
  ChangeScript: block("change_script", changeScript),
  ChangeSignal: attribute("change_signal", "text?"),
  Once: attribute("once", "bool?"),
  Splay: attribute("splay", "duration?"),
  Perms: attribute("perms", "text?"),
  Uid: attribute("uid", "integer?"),
  Gid: attribute("gid", "integer?"),
  LeftDelim: attribute("left_delimiter", "text?"),
  RightDelim: attribute("right_delimiter", "text?"),
  Envvars: attribute("env", "bool?"),
  VaultGrace: attribute("vault_grace", "duration?"),
  Wait: block("wait", waitConfig),
  ErrMissingKey: attribute("error_on_missing_key", "bool?"),
};

const dispatchPayloadConfig: Struct = {
  File: attribute("file", "text"),
};

const taskCSIPluginConfig: Struct = {
  ID: attribute("id", "text"),
  Type: attribute("type", "text"),
  MountDir: attribute("mount_dir", "text"),
  StagePublishBaseDir: attribute("stage_publish_base_dir", "text"),
  HealthTimeout: attribute("health_timeout", "duration"),
};

export const scalingPolicy: Struct = {
  Min: attribute("min", "integer?"),
  Max: attribute("max", "integer?"),
  Policy: mapBlock("policy", "anyMap"),
  Enabled: attribute("enabled", "bool?"),
  Type: attribute("type", "text"),
  ID: apiOnly("text"),
  Namespace: apiOnly("text"),
  Target: apiOnly("textMap"),
  CreateIndex: apiOnly("integer"),
  ModifyIndex: apiOnly("integer"),
};

const action: Struct = {
  Name: label,
  Command: attribute("command", "text"),
  Args: attribute("args", "texts"),
};

const taskScheduleCron: Struct = {
  Start: attribute("start", "text"),
  End: attribute("end", "text"),
  Timezone: attribute("timezone", "text"),
};

const taskSchedule: Struct = {
  Cron: block("cron", taskScheduleCron),
};

export const task: Struct = {
  Name: label,
  Driver: attribute("driver", "text"),
  User: attribute("user", "text"),
  Lifecycle: block("lifecycle", taskLifecycle),
  Config: mapBlock("config", "anyMap"),
  Constraints: blocks("constraint", constraint),
  Affinities: blocks("affinity", affinity),
  Env: mapBlock("env", "textMap"),
  Services: blocks("service", service),
  Resources: block("resources", resources),
  RestartPolicy: block("restart", restartPolicy),
  Meta: mapBlock("meta", "textMap"),
  KillTimeout: attribute("kill_timeout", "duration?"),
  LogConfig: block("logs", logConfig),
  Artifacts: blocks("artifact", taskArtifact),
  Vault: block("vault", vault),
  Consul: block("consul", consul),
  Templates: blocks("template", template),
  DispatchPayload: block("dispatch_payload", dispatchPayloadConfig),
  VolumeMounts: blocks("volume_mount", volumeMount),
  CSIPluginConfig: block("csi_plugin", taskCSIPluginConfig),
  Leader: attribute("leader", "bool"),
  ShutdownDelay: attribute("shutdown_delay", "duration"),
  KillSignal: attribute("kill_signal", "text"),
  Kind: attribute("kind", "text"),
  ScalingPolicies: blocks("scaling", scalingPolicy),
  Secrets: blocks("secret", secret),
  Identity: block(undefined, workloadIdentity),
  Identities: blocks("identity", workloadIdentity),
  Actions: blocks("action", action),
  Schedule: block("schedule", taskSchedule),
};
