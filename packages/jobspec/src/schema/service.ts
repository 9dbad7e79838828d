import { workloadIdentity } from "./access.ts";
import { connect } from "./connect.ts";
import { apiOnly, attribute, block, blocks, mapBlock, newer, type Struct } from "./fields.ts";

const checkRestart: Struct = {
  Limit: attribute("limit", "integer"),
  Grace: attribute("grace", "duration?"),
  IgnoreWarnings: attribute("ignore_warnings", "bool"),
};

const serviceCheck: Struct = {
  Name: attribute("name", "text"),
  Type: attribute("type", "text"),
  Command: attribute("command", "text"),
  Args: attribute("args", "texts"),
  Path: attribute("path", "text"),
  Protocol: attribute("protocol", "text"),
  PortLabel: attribute("port", "text"),
  Expose: attribute("expose", "bool"),
  AddressMode: attribute("address_mode", "text"),
  Advertise: attribute("advertise", "text"),
  Interval: attribute("interval", "duration"),
  Timeout: attribute("timeout", "duration"),
  InitialStatus: attribute("initial_status", "text"),
  Notes: attribute("notes", "text"),
  TLSServerName: attribute("tls_server_name", "text"),
  TLSSkipVerify: attribute("tls_skip_verify", "bool"),
  Header: mapBlock("header", "textsMap"),
  Method: attribute("method", "text"),
  CheckRestart: block("check_restart", checkRestart),
  GRPCService: attribute("grpc_service", "text"),
  GRPCUseTLS: attribute("grpc_use_tls", "bool"),
  TaskName: attribute("task", "text"),
  SuccessBeforePassing: attribute("success_before_passing", "integer"),
  FailuresBeforeCritical: attribute("failures_before_critical", "integer"),
  FailuresBeforeWarning: attribute("failures_before_warning", "integer"),
  Body: attribute("body", "text"),
  OnUpdate: attribute("on_update", "text"),
};

const serviceWeights: Struct = {
  Passing: attribute("passing", "integer"),
  Warning: attribute("warning", "integer"),
};

export const service: Struct = {
  Name: attribute("name", "text"),
  Tags: attribute("tags", "texts"),
  CanaryTags: attribute("canary_tags", "texts"),
  EnableTagOverride: attribute("enable_tag_override", "bool"),
  PortLabel: attribute("port", "text"),
  AddressMode: attribute("address_mode", "text"),
  Address: attribute("address", "text"),
  Checks: blocks("check", serviceCheck),
  CheckRestart: block("check_restart", checkRestart),
  Connect: block("connect", connect),
  Meta: mapBlock("meta", "textMap"),
  CanaryMeta: mapBlock("canary_meta", "textMap"),
  TaggedAddresses: mapBlock("tagged_addresses", "textMap"),
  TaskName: attribute("task", "text"),
  OnUpdate: attribute("on_update", "text"),
  Identity: block("identity", workloadIdentity),
  Weights: block("weights", serviceWeights),
  Provider: attribute("provider", "text"),
  Cluster: attribute("cluster", "text"),
  Kind: attribute("kind", "text"),
  // A server adds it to the jobs that it stores.
  Namespace: newer(apiOnly("text")),
};
