import { parseDuration, quote } from "@cgwarden/hcl/internal";
import { LIMIT_SETTINGS, type LimitConfig, readCapabilities, type Settings } from "@cgwarden/jobspec/internal";
import type { ContainerConfig, Endpoint, ImageRequest, Volume } from "./container-config.ts";

/** The keys that both drivers read alike. */
export const COMMON_KEYS: readonly string[] = [
  ...`args auth auth_soft_fail cap_add cap_drop command entrypoint extra_hosts force_pull hostname image
  image_pull_timeout init ipc_mode ipv4_address ipv6_address labels logging network_mode oom_score_adj port_map ports
  privileged readonly_rootfs security_opt shm_size sysctl tty ulimit volumes`.split(/\s+/),
  ...LIMIT_SETTINGS,
];

const MAX_PORT = 65_535;

type Common = Omit<ContainerConfig, keyof LimitConfig | "mounts"> & LimitConfig;

/** `mayRefer` while a `${name}` is still to be filled in. */
export function readCommonKeys(settings: Settings, limits: LimitConfig, mayRefer: boolean): Common {
  const { deviceRules = [], ...cgroupLimits } = limits;
  if (deviceRules.some(({ allow }) => !allow))
    settings.refuse("device_rules", "can only allow devices to a container, whose engine denies the rest");
  const command = [...(settings.text("command") ? [settings.text("command")] : []), ...(settings.texts("args") ?? [])];
  return {
    ...cgroupLimits,
    image: readImage(settings, mayRefer),
    ports: settings.texts("ports") ?? [],
    portMap: settings.map("port_map", (block, label) => block.integer(label, 1, MAX_PORT)) ?? {},
    volumes: (settings.texts("volumes") ?? []).flatMap((text) => readVolume(text, settings, mayRefer) ?? []),
    capAdd: readCapabilities(settings, "cap_add"),
    capDrop: readCapabilities(settings, "cap_drop"),
    labels: textMap(settings, "labels"),
    endpoint: readAddresses(settings),
    container: {
      Cmd: command.length > 0 ? command : undefined,
      Hostname: settings.text("hostname"),
      Tty: settings.bool("tty"),
    },
    host: {
      DeviceCgroupRules: deviceRules.map(({ type, major, minor, access }) => `${type} ${major}:${minor} ${access}`),
      ExtraHosts: settings.texts("extra_hosts"),
      Init: settings.bool("init") || undefined,
      IpcMode: settings.text("ipc_mode"),
      NetworkMode: settings.text("network_mode"),
      OomScoreAdj: settings.integer("oom_score_adj", -1000, 1000),
      Privileged: settings.bool("privileged"),
      ReadonlyRootfs: settings.bool("readonly_rootfs"),
      SecurityOpt: settings.texts("security_opt"),
      Sysctls: textMap(settings, "sysctl"),
      Ulimits: Object.values(settings.map("ulimit", (block, name) => readUlimit(block, name, mayRefer)) ?? {}),
    },
  };
}

export function textMap(settings: Settings, name: string): Record<string, string> | undefined {
  return settings.map(name, (block, key) => block.text(key));
}

export function readDevice(settings: Settings, name: string, host = "", inside = "", access = ""): object {
  if (host === "") settings.refuse(name, "needs the device's path on the host");
  if (!/^[rwm]*$/.test(access)) settings.refuse(name, `takes permissions of r, w and m, not ${quote(access)}`);
  return { PathOnHost: host, PathInContainer: inside || host, CgroupPermissions: access || "rwm" };
}

function readImage(settings: Settings, mayRefer: boolean): ImageRequest {
  const name = settings.text("image")?.replace(/^(https|docker):\/\//, "") ?? "";
  const isFilled = (text: string): boolean => !(mayRefer && text.includes("${"));
  if (name === "") settings.refuse("image", "is required");
  else if (/^(oci|docker)-archive:/.test(name)) settings.refuse("image", "cannot be an archive. Use a registry");
  else if (isFilled(name) && !isImageName(name))
    settings.refuse("image", `must be a name such as "redis:7" or "host:5000/team/app:1.2", not ${quote(name)}`);
  const timeout = settings.text("image_pull_timeout") ?? "";
  const nanos = timeout && isFilled(timeout) ? (parseDuration(timeout) ?? 0) : undefined;
  if (nanos !== undefined && nanos <= 0)
    settings.refuse("image_pull_timeout", `must be a duration such as "10m", not ${quote(timeout)}`);
  return {
    name,
    forcePull: settings.bool("force_pull") ?? false,
    pullTimeoutMs: nanos && nanos / 1e6,
    authSoftFail: settings.bool("auth_soft_fail") ?? false,
  };
}

/** The engine knows the finer rules. These keep the name from meaning anything else in a request's path. */
function isImageName(name: string): boolean {
  return name.length <= 512 && name.split("/").every((part) => /^[\w[][\w.:@+[\]-]*$/.test(part));
}

function readVolume(text: string, settings: Settings, mayRefer: boolean): Volume | undefined {
  const [source = "", target = "", options = "", ...more] = text.split(":");
  if (source && target && more.length === 0) return { source, target, options: options.split(",").filter(Boolean) };
  if (mayRefer && text.includes("${")) return undefined;
  return settings.refuse("volumes", `takes "source:target" or "source:target:options", not ${quote(text)}`);
}

function readUlimit(block: Settings, Name: string, mayRefer: boolean): object | undefined {
  const text = block.text(Name) ?? "";
  const [, soft, hard = soft] = /^(-1|\d{1,15})(?::(-1|\d{1,15}))?$/.exec(text) ?? [];
  if (soft !== undefined) return { Name, Soft: Number(soft), Hard: Number(hard) };
  if (mayRefer && text.includes("${")) return undefined;
  return block.refuse(Name, `must be a number or "soft:hard" in ulimit, not ${quote(text)}`);
}

function readAddresses(settings: Settings): Endpoint {
  const [IPv4Address, IPv6Address] = [settings.text("ipv4_address"), settings.text("ipv6_address")];
  return IPv4Address || IPv6Address ? { IPAMConfig: { IPv4Address, IPv6Address } } : {};
}
