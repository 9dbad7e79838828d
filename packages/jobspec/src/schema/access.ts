import { attribute, label, mapBlock, type Struct } from "./fields.ts";

export const workloadIdentity: Struct = {
  Name: attribute("name", "text"),
  Audience: attribute("aud", "texts"),
  ChangeMode: attribute("change_mode", "text"),
  ChangeSignal: attribute("change_signal", "text"),
  Env: attribute("env", "bool"),
  File: attribute("file", "bool"),
  Filepath: attribute("filepath", "text"),
  ServiceName: attribute("service_name", "text"),
  TTL: attribute("ttl", "duration"),
};

export const vault: Struct = {
  Policies: attribute("policies", "texts"),
  Role: attribute("role", "text"),
  Namespace: attribute("namespace", "text?"),
  Cluster: attribute("cluster", "text"),
  Env: attribute("env", "bool?"),
  DisableFile: attribute("disable_file", "bool?"),
  ChangeMode: attribute("change_mode", "text?"),
  ChangeSignal: attribute("change_signal", "text?"),
  AllowTokenExpiration: attribute("allow_token_expiration", "bool?"),
};

export const consul: Struct = {
  Namespace: attribute("namespace", "text"),
  Cluster: attribute("cluster", "text"),
  Partition: attribute("partition", "text"),
};

export const secret: Struct = {
  Name: label,
  Provider: attribute("provider", "text"),
  Path: attribute("path", "text"),
  Config: mapBlock("config", "anyMap"),
  Env: mapBlock("env", "textMap"),
};
