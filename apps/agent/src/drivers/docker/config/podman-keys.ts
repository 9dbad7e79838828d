import { quote } from "@cgwarden/hcl/internal";
import { readLimitSettings, type Settings } from "@cgwarden/jobspec/internal";
import { MIB } from "../../../model/units.ts";
import { COMMON_KEYS, readCommonKeys, readDevice, textMap } from "./common-keys.ts";
import type { ContainerConfig } from "./container-config.ts";

/** Podman's Docker-compatible API has no field for these. */
const UNSUPPORTED = ["init_path", "static_ips"];
const KEYS = [
  ...COMMON_KEYS,
  ...UNSUPPORTED,
  ...`apparmor_profile arch devices memory_reservation memory_swappiness os selinux_opts socket static_mac tmpfs userns
  variant working_dir`.split(/\s+/),
];

export function readPodmanKeys(settings: Settings, mayRefer: boolean): ContainerConfig {
  settings.allowOnly(KEYS, "the config of podman");
  for (const name of UNSUPPORTED) if (settings.has(name)) settings.refuse(name, "is not supported");
  if ((settings.text("socket") || "default") !== "default") settings.refuse("socket", 'can only be "default"');
  const common = readCommonKeys(settings, readLimitSettings(settings, mayRefer, { swap: false }), mayRefer);
  const auth = settings.block("auth", ["username", "password", "tls_verify"]);
  if (auth?.bool("tls_verify") === false)
    auth.refuse("tls_verify", "cannot be false. Mark the registry as insecure in Podman's registries.conf");
  const [username, password] = [auth?.text("username"), auth?.text("password")];
  const logging = settings.block("logging", ["driver", "options"]);
  const apparmor = settings.text("apparmor_profile");
  const megabytes = (bytes: number | undefined): number | undefined =>
    bytes && (bytes < 0 ? -1 : Math.ceil(bytes / MIB));
  return {
    ...common,
    memoryReservationMB: megabytes(readSize(settings, "memory_reservation")),
    memoryAndSwapMB: megabytes(settings.text("memory_swap") === "-1" ? -1 : readSize(settings, "memory_swap")),
    image: {
      ...common.image,
      auth: username || password ? { username, password } : undefined,
      platform: readPlatform(settings),
    },
    mounts: [],
    logType: logging?.text("driver")?.replace(/^nomad$/, "k8s-file") || undefined,
    logOptions: logging && textMap(logging, "options"),
    endpoint: { ...common.endpoint, MacAddress: settings.text("static_mac") || undefined },
    container: {
      ...common.container,
      Entrypoint: settings.isList("entrypoint")
        ? settings.texts("entrypoint")
        : settings.text("entrypoint")?.match(/.+/s)?.slice(),
      WorkingDir: settings.text("working_dir"),
    },
    host: {
      ...common.host,
      Devices: settings.texts("devices")?.map((text) => {
        const [host, second = "", third] = text.split(":");
        return second.startsWith("/")
          ? readDevice(settings, "devices", host, second, third)
          : readDevice(settings, "devices", host, "", second);
      }),
      MemorySwappiness: settings.integer("memory_swappiness", 0, 100),
      SecurityOpt: [
        ...(common.host.SecurityOpt ?? []),
        ...(apparmor ? [`apparmor=${apparmor}`] : []),
        ...(settings.texts("selinux_opts") ?? []).map((option) => `label=${option}`),
      ],
      ShmSize: readSize(settings, "shm_size"),
      Tmpfs: Object.fromEntries((settings.texts("tmpfs") ?? []).map((text) => `${text}:`.split(":", 2))),
      UsernsMode: settings.text("userns"),
    },
  };
}

/** In bytes, from such as `100m`. */
function readSize(settings: Settings, name: string): number | undefined {
  const text = settings.text(name);
  if (!text) return undefined;
  const [, digits, unit = ""] = /^(\d{1,15})([bkmg]?)$/.exec(text.toLowerCase()) ?? [];
  if (digits) return Number(digits) * 1024 ** "bkmg".indexOf(unit);
  return settings.refuse(name, `must be a size such as "100m", in b, k, m or g, not ${quote(text)}`);
}

function readPlatform(settings: Settings): string | undefined {
  const [os, arch, variant] = ["os", "arch", "variant"].map((name) => settings.text(name));
  if (!(os || arch || variant)) return undefined;
  return [os || "linux", arch || process.arch.replace("x64", "amd64"), variant].filter(Boolean).join("/");
}
