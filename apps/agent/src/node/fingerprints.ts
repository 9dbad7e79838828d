import type { ClientConfig } from "../config/agent-config.ts";

/** By the name that Nomad gives a fingerprint, its attributes. We have none of its others, such as `env_aws`. */
const FINGERPRINTS: Readonly<Record<string, RegExp>> = {
  arch: /^cpu\.arch$/,
  bridge: /^nomad\.bridge\./,
  cgroup: /^os\.cgroups\.|^unique\.cgroup\./,
  cpu: /^cpu\.(?!arch$)|^numa\./,
  host: /^kernel\.|^os\.(name|version)$|^unique\.hostname$/,
  memory: /^memory\./,
  network: /^unique\.network\./,
  plugins_cni: /^plugins\.cni\./,
  secrets_plugins: /^plugins\.secrets\./,
  signal: /^os\.signals$/,
  storage: /^unique\.storage\./,
};

export function isFingerprintOn(name: string, { fingerprintAllowlist, fingerprintDenylist }: ClientConfig): boolean {
  return fingerprintAllowlist?.includes(name) !== false && !fingerprintDenylist?.includes(name);
}

/** Leaves out the attributes of each fingerprint that the config turns off. */
export function allowedAttributes(
  attributes: Readonly<Record<string, string>>,
  client: ClientConfig,
): Record<string, string> {
  const off = Object.entries(FINGERPRINTS).filter(([name]) => !isFingerprintOn(name, client));
  return Object.fromEntries(
    Object.entries(attributes).filter(([key]) => !off.some(([, pattern]) => pattern.test(key))),
  );
}
