import { workloadIdentity } from "./access.ts";
import { apiOnly, attribute, block, blocks, label, mapBlock, namedBlocks, type Struct } from "./fields.ts";
import { logConfig, resources, volumeMount } from "./resources.ts";

const gatewayBindAddress: Struct = {
  Name: label,
  Address: attribute("address", "text"),
  Port: attribute("port", "integer"),
};

const gatewayProxy: Struct = {
  ConnectTimeout: attribute("connect_timeout", "duration?"),
  EnvoyGatewayBindTaggedAddresses: attribute("envoy_gateway_bind_tagged_addresses", "bool"),
  EnvoyGatewayBindAddresses: namedBlocks("envoy_gateway_bind_addresses", gatewayBindAddress),
  EnvoyGatewayNoDefaultBind: attribute("envoy_gateway_no_default_bind", "bool"),
  EnvoyDNSDiscoveryType: attribute("envoy_dns_discovery_type", "text"),
  Config: mapBlock("config", "anyMap"),
};

const gatewayTLSSDSConfig: Struct = {
  ClusterName: attribute("cluster_name", "text"),
  CertResource: attribute("cert_resource", "text"),
};

const gatewayTLSConfig: Struct = {
  Enabled: attribute("enabled", "bool"),
  TLSMinVersion: attribute("tls_min_version", "text"),
  TLSMaxVersion: attribute("tls_max_version", "text"),
  CipherSuites: attribute("cipher_suites", "texts"),
  SDS: block("sds", gatewayTLSSDSConfig),
};

const httpHeaderModifiers: Struct = {
  Add: mapBlock("add", "textMap"),
  Set: mapBlock("set", "textMap"),
  Remove: attribute("remove", "texts"),
};

const ingressService: Struct = {
  Name: attribute("name", "text"),
  Hosts: attribute("hosts", "texts"),
  TLS: block("tls", gatewayTLSConfig),
  RequestHeaders: block("request_headers", httpHeaderModifiers),
  ResponseHeaders: block("response_headers", httpHeaderModifiers),
  MaxConnections: attribute("max_connections", "integer?"),
  MaxPendingRequests: attribute("max_pending_requests", "integer?"),
  MaxConcurrentRequests: attribute("max_concurrent_requests", "integer?"),
};

const ingressListener: Struct = {
  Port: attribute("port", "integer"),
  Protocol: attribute("protocol", "text"),
  Services: blocks("service", ingressService),
};

const ingressConfigEntry: Struct = {
  TLS: block("tls", gatewayTLSConfig),
  Listeners: blocks("listener", ingressListener),
};

const linkedService: Struct = {
  Name: attribute("name", "text"),
  CAFile: attribute("ca_file", "text"),
  CertFile: attribute("cert_file", "text"),
  KeyFile: attribute("key_file", "text"),
  SNI: attribute("sni", "text"),
};

const terminatingConfigEntry: Struct = {
  Services: blocks("service", linkedService),
};

const meshConfigEntry: Struct = {};

const gateway: Struct = {
  Proxy: block("proxy", gatewayProxy),
  Ingress: block("ingress", ingressConfigEntry),
  Terminating: block("terminating", terminatingConfigEntry),
  Mesh: block("mesh", meshConfigEntry),
};

const exposePath: Struct = {
  Path: attribute("path", "text"),
  Protocol: attribute("protocol", "text"),
  LocalPathPort: attribute("local_path_port", "integer"),
  ListenerPort: attribute("listener_port", "text"),
};

const exposeConfig: Struct = {
  Paths: blocks("path", exposePath),
  Path: apiOnly("anyMaps"),
};

const meshGateway: Struct = {
  Mode: attribute("mode", "text"),
};

const upstream: Struct = {
  DestinationName: attribute("destination_name", "text"),
  DestinationNamespace: attribute("destination_namespace", "text"),
  DestinationPeer: attribute("destination_peer", "text"),
  DestinationPartition: attribute("destination_partition", "text"),
  DestinationType: attribute("destination_type", "text"),
  LocalBindPort: attribute("local_bind_port", "integer"),
  Datacenter: attribute("datacenter", "text"),
  LocalBindAddress: attribute("local_bind_address", "text"),
  LocalBindSocketPath: attribute("local_bind_socket_path", "text"),
  LocalBindSocketMode: attribute("local_bind_socket_mode", "text"),
  MeshGateway: block("mesh_gateway", meshGateway),
  Config: mapBlock("config", "anyMap"),
};

const transparentProxy: Struct = {
  UID: attribute("uid", "text"),
  OutboundPort: attribute("outbound_port", "integer"),
  ExcludeInboundPorts: attribute("exclude_inbound_ports", "texts"),
  ExcludeOutboundPorts: attribute("exclude_outbound_ports", "integers"),
  ExcludeOutboundCIDRs: attribute("exclude_outbound_cidrs", "texts"),
  ExcludeUIDs: attribute("exclude_uids", "texts"),
  NoDNS: attribute("no_dns", "bool"),
};

const proxy: Struct = {
  LocalServiceAddress: attribute("local_service_address", "text"),
  LocalServicePort: attribute("local_service_port", "integer"),
  Expose: block("expose", exposeConfig),
  ExposeConfig: apiOnly("anyMap"),
  Upstreams: blocks("upstreams", upstream),
  TransparentProxy: block("transparent_proxy", transparentProxy),
  Config: mapBlock("config", "anyMap"),
};

const sidecarService: Struct = {
  Tags: attribute("tags", "texts"),
  Port: attribute("port", "text"),
  Proxy: block("proxy", proxy),
  DisableDefaultTCPCheck: attribute("disable_default_tcp_check", "bool"),
  Meta: mapBlock("meta", "textMap"),
};

const sidecarTask: Struct = {
  Name: attribute("name", "text"),
  Driver: attribute("driver", "text"),
  User: attribute("user", "text"),
  Config: mapBlock("config", "anyMap"),
  Env: mapBlock("env", "textMap"),
  Resources: block("resources", resources),
  Meta: mapBlock("meta", "textMap"),
  KillTimeout: attribute("kill_timeout", "duration?"),
  LogConfig: block("logs", logConfig),
  ShutdownDelay: attribute("shutdown_delay", "duration?"),
  KillSignal: attribute("kill_signal", "text"),
  VolumeMounts: blocks("volume_mount", volumeMount),
  Identities: blocks("identity", workloadIdentity),
};

export const connect: Struct = {
  Native: attribute("native", "bool"),
  Gateway: block("gateway", gateway),
  SidecarService: block("sidecar_service", sidecarService),
  SidecarTask: block("sidecar_task", sidecarTask),
};
