import { attribute, block, blocks, label, type Struct } from "./fields.ts";
import { affinity, constraint } from "./placement.ts";

const dnsConfig: Struct = {
  Servers: attribute("servers", "texts"),
  Searches: attribute("searches", "texts"),
  Options: attribute("options", "texts"),
};

const port: Struct = {
  Label: label,
  Value: attribute("static", "integer"),
  To: attribute("to", "integer"),
  HostNetwork: attribute("host_network", "text"),
  IgnoreCollision: attribute("ignore_collision", "bool"),
};

const cniConfig: Struct = {
  Args: attribute("args", "textMap"),
};

export const networkResource: Struct = {
  Mode: attribute("mode", "text"),
  Device: attribute("device", "text"),
  CIDR: attribute("cidr", "text"),
  IP: attribute("ip", "text"),
  DNS: block("dns", dnsConfig),
  ReservedPorts: blocks("reserved_ports", port),
  DynamicPorts: blocks("port", port),
  Hostname: attribute("hostname", "text"),
  MBits: attribute("mbits", "integer?"),
  CNI: block("cni", cniConfig),
};

const requestedDevice: Struct = {
  Name: label,
  Count: attribute("count", "integer?"),
  Constraints: blocks("constraint", constraint),
  Affinities: blocks("affinity", affinity),
};

const numaResource: Struct = {
  Affinity: attribute("affinity", "text"),
  Devices: attribute("devices", "texts"),
};

export const resources: Struct = {
  CPU: attribute("cpu", "integer?"),
  Cores: attribute("cores", "integer?"),
  MemoryMB: attribute("memory", "integer?"),
  MemoryMaxMB: attribute("memory_max", "integer?"),
  DiskMB: attribute("disk", "integer?"),
  Networks: blocks("network", networkResource),
  Devices: blocks("device", requestedDevice),
  NUMA: block("numa", numaResource),
  SecretsMB: attribute("secrets", "integer?"),
  IOPS: attribute("iops", "integer?"),
};

export const logConfig: Struct = {
  MaxFiles: attribute("max_files", "integer?"),
  MaxFileSizeMB: attribute("max_file_size", "integer?"),
  Enabled: attribute("enabled", "bool?"),
  Disabled: attribute("disabled", "bool?"),
};

export const volumeMount: Struct = {
  Volume: attribute("volume", "text?"),
  Destination: attribute("destination", "text?"),
  ReadOnly: attribute("read_only", "bool?"),
  PropagationMode: attribute("propagation_mode", "text?"),
  SELinuxLabel: attribute("selinux_label", "text?"),
};

const csiMountOptions: Struct = {
  FSType: attribute("fs_type", "text"),
  MountFlags: attribute("mount_flags", "texts"),
};

export const volumeRequest: Struct = {
  Name: label,
  Type: attribute("type", "text"),
  Source: attribute("source", "text"),
  ReadOnly: attribute("read_only", "bool"),
  Sticky: attribute("sticky", "bool"),
  AccessMode: attribute("access_mode", "text"),
  AttachmentMode: attribute("attachment_mode", "text"),
  MountOptions: block("mount_options", csiMountOptions),
  PerAlloc: attribute("per_alloc", "bool"),
};
