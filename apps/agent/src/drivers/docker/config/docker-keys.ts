import { isIP } from "node:net";
import { quote } from "@cgwarden/hcl/internal";
import { readLimitSettings, type Settings } from "@cgwarden/jobspec/internal";
import { COMMON_KEYS, readCommonKeys, readDevice, textMap } from "./common-keys.ts";
import type { ContainerConfig, Mount, RegistryAuth } from "./container-config.ts";

const KEYS = [
  ...COMMON_KEYS,
  ...`advertise_ipv6_address cgroupns container_exists_attempts cpuset_cpus devices dns_options dns_search_domains
  dns_servers group_add healthchecks interactive isolation load mac_address memory_hard_limit mount mounts
  network_aliases pid_mode runtime storage_opt userns_mode uts_mode volume_driver work_dir`.split(/\s+/),
];
const MOUNT_OPTIONS = { bind: "bind_options", volume: "volume_options", tmpfs: "tmpfs_options" } as const;
const { MAX_SAFE_INTEGER } = Number;

export function readDockerKeys(settings: Settings, mayRefer: boolean): ContainerConfig {
  settings.allowOnly(KEYS, "the config of docker");
  if (settings.text("isolation")) settings.refuse("isolation", "is for Windows, and is not supported");
  const common = readCommonKeys(settings, readLimitSettings(settings, mayRefer), mayRefer);
  const logging = settings.block("logging", ["type", "driver", "config"]);
  const MacAddress = settings.text("mac_address") || undefined;
  const Dns = settings.texts("dns_servers");
  const notAddress = Dns?.find((text) => !isIP(text) && !(mayRefer && text.includes("${")));
  if (notAddress !== undefined) settings.refuse("dns_servers", `takes IP addresses, not ${quote(notAddress)}`);
  const cpusetCpus = settings.text("cpuset_cpus") || undefined;
  if (cpusetCpus && !/^[\d, -]+$/.test(cpusetCpus))
    settings.refuse("cpuset_cpus", `must be a list such as "0-2,5", not ${quote(cpusetCpus)}`);
  return {
    ...common,
    cpusetCpus,
    advertisesIPv6: settings.bool("advertise_ipv6_address"),
    memoryHardLimitMB: settings.integer("memory_hard_limit", 0, 2 ** 32),
    image: { ...common.image, auth: readAuth(settings), archive: settings.text("load") || undefined },
    mounts: [...settings.blocks("mount"), ...settings.blocks("mounts")].map(readMount),
    logType: logging?.text("type") || logging?.text("driver") || undefined,
    logOptions: logging && textMap(logging, "config"),
    nameAttempts: settings.integer("container_exists_attempts", 0, 100),
    endpoint: { ...common.endpoint, Aliases: settings.texts("network_aliases"), MacAddress },
    container: {
      ...common.container,
      Entrypoint: settings.texts("entrypoint"),
      Healthcheck: settings.block("healthchecks", ["disable"])?.bool("disable") ? { Test: ["NONE"] } : undefined,
      OpenStdin: settings.bool("interactive"),
      WorkingDir: settings.text("work_dir"),
    },
    host: {
      ...common.host,
      CgroupnsMode: settings.text("cgroupns"),
      Devices: settings.blocks("devices").map((device) => {
        const keys = ["host_path", "container_path", "cgroup_permissions"];
        device.allowOnly(keys, "devices");
        return readDevice(settings, "devices", ...keys.map((key) => device.text(key)));
      }),
      Dns,
      DnsOptions: settings.texts("dns_options"),
      DnsSearch: settings.texts("dns_search_domains"),
      GroupAdd: settings.texts("group_add"),
      PidMode: settings.text("pid_mode"),
      Runtime: settings.text("runtime") || undefined,
      ShmSize: settings.integer("shm_size", 0, MAX_SAFE_INTEGER),
      StorageOpt: textMap(settings, "storage_opt"),
      UsernsMode: settings.text("userns_mode"),
      UTSMode: settings.text("uts_mode"),
      VolumeDriver: settings.text("volume_driver") || undefined,
    },
  };
}

function readAuth(settings: Settings): RegistryAuth | undefined {
  const keys = ["username", "password", "email", "server_address"];
  const auth = settings.block("auth", keys);
  const [username, password, email, serveraddress] = keys.map((key) => auth?.text(key) || undefined);
  return username || password || serveraddress ? { username, password, email, serveraddress } : undefined;
}

function readMount(mount: Settings): Mount {
  mount.allowOnly(["type", "source", "target", "readonly", ...Object.values(MOUNT_OPTIONS)], "mount");
  const [Type, Source = "", Target = ""] = [mount.text("type") || "volume", mount.text("source"), mount.text("target")];
  if (!Object.hasOwn(MOUNT_OPTIONS, Type)) mount.refuse("type", `must be bind, volume or tmpfs, not ${quote(Type)}`);
  for (const [type, name] of Object.entries(MOUNT_OPTIONS))
    if (type !== Type && mount.has(name)) mount.refuse(name, `is only for a mount of type ${quote(type)}`);
  if (Target === "") mount.refuse("target", "is required in a mount");
  if (Type === "tmpfs" && Source !== "") mount.refuse("source", "must be empty in a mount of a tmpfs");
  const bind = mount.block("bind_options", ["propagation"]);
  const tmpfs = mount.block("tmpfs_options", ["size", "mode"]);
  const volume = mount.block("volume_options", ["no_copy", "labels", "driver_config"]);
  const driver = volume?.block("driver_config", ["name", "options"]);
  return {
    ...{ Type, Source, Target, ReadOnly: mount.bool("readonly") },
    BindOptions: bind && { Propagation: bind.text("propagation") },
    TmpfsOptions: tmpfs && {
      SizeBytes: tmpfs.integer("size", 0, MAX_SAFE_INTEGER),
      Mode: tmpfs.integer("mode", 0, 2 ** 32 - 1),
    },
    VolumeOptions: volume && {
      NoCopy: volume.bool("no_copy"),
      Labels: textMap(volume, "labels"),
      DriverConfig: driver && { Name: driver.text("name"), Options: textMap(driver, "options") },
    },
  };
}
