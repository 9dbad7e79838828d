import { over } from "./over.ts";
import * as read from "./readers.ts";

/** The agent's `consul` block, over what Consul's own environment variables say. */
export interface ConsulConfig {
  /** `host:port`, or `unix://` and a path. A scheme of `http://` or `https://` has gone into `ssl`. See `consulAddress`. */
  readonly address?: string;
  readonly token?: string;
  /** From `CONSUL_HTTP_TOKEN_FILE`. It counts only where no `token` is given. */
  readonly tokenFile?: string;
  /** `user` or `user:password`. */
  readonly auth?: string;
  readonly ssl: boolean;
  readonly verifySsl: boolean;
  readonly caFile?: string;
  readonly certFile?: string;
  readonly keyFile?: string;
  /** From `CONSUL_TLS_SERVER_NAME`. */
  readonly tlsServerName?: string;
  readonly namespace?: string;
  readonly timeoutMs: number;
  readonly clientAutoJoin: boolean;
  readonly serverServiceName: string;
  /** Ours: the local agent's own catalogue serves the services that a job gives to Consul. */
  readonly useLocalCatalog: boolean;
}

export const defaultConsulConfig: ConsulConfig = {
  ssl: false,
  verifySsl: true,
  timeoutMs: 5000,
  clientAutoJoin: true,
  serverServiceName: "nomad",
  useLocalCatalog: false,
};

/** The variable counts even for settings that were made without it, so that whoever sets it can rely on it. */
export function consulAddress({ address }: ConsulConfig): string {
  return address ?? (process.env.CONSUL_HTTP_ADDR?.replace(/^https?:\/\//, "") || "127.0.0.1:8500");
}

export const CONSUL_READERS = {
  "consul.address": read.hostAndPort,
  "consul.token": read.text,
  "consul.auth": read.text,
  "consul.ssl": read.bool,
  "consul.verify_ssl": read.bool,
  "consul.ca_file": read.path,
  "consul.cert_file": read.path,
  "consul.key_file": read.path,
  "consul.namespace": read.text,
  "consul.timeout": read.milliseconds,
  "consul.client_auto_join": read.bool,
  "consul.server_service_name": read.text,
  "consul.use_local_catalog": read.bool,
} as const;

/** They are for servers, for Connect, for workload identities, or for the agent's own entry in Consul. */
export const CONSUL_IGNORED: readonly string[] = `allow_unauthenticated auto_advertise checks_use_advertise
  client_failures_before_critical
  client_failures_before_warning client_http_check_name client_service_name grpc_address grpc_ca_file server_auto_join
  server_failures_before_critical server_failures_before_warning server_http_check_name server_rpc_check_name
  server_serf_check_name service_auth_method service_identity share_ssl tags task_auth_method task_identity`
  .split(/\s+/)
  .map((name) => `consul.${name}`);

type ConsulSettings = { [P in keyof typeof CONSUL_READERS]?: ReturnType<(typeof CONSUL_READERS)[P]> };

export function buildConsul(settings: ConsulSettings, env: Readonly<Record<string, string | undefined>>): ConsulConfig {
  const variable = (name: string): string | undefined => env[`CONSUL_${name}`] || undefined;
  // As in Consul's own client, a value that is neither true nor false is passed over.
  const flag = (name: string): boolean | undefined =>
    /^(true|t|1|false|f|0)$/i.test(variable(name) ?? "") ? /^[t1]/i.test(variable(name) ?? "") : undefined;
  const written = settings["consul.address"] || variable("HTTP_ADDR");
  return over(defaultConsulConfig, {
    address: written?.replace(/^https?:\/\//, ""),
    token: settings["consul.token"] || variable("HTTP_TOKEN"),
    tokenFile: variable("HTTP_TOKEN_FILE"),
    auth: settings["consul.auth"] || variable("HTTP_AUTH"),
    ssl: written?.startsWith("https://") || (settings["consul.ssl"] ?? flag("HTTP_SSL")),
    verifySsl: settings["consul.verify_ssl"] ?? flag("HTTP_SSL_VERIFY"),
    caFile: settings["consul.ca_file"] || variable("CACERT"),
    certFile: settings["consul.cert_file"] || variable("CLIENT_CERT"),
    keyFile: settings["consul.key_file"] || variable("CLIENT_KEY"),
    tlsServerName: variable("TLS_SERVER_NAME"),
    namespace: settings["consul.namespace"] || variable("NAMESPACE"),
    timeoutMs: settings["consul.timeout"] || undefined,
    clientAutoJoin: settings["consul.client_auto_join"],
    serverServiceName: settings["consul.server_service_name"] || undefined,
    useLocalCatalog: settings["consul.use_local_catalog"],
  });
}
