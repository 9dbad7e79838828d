import { diagnose } from "@cgwarden/hcl/internal";
import type { Findings, Written } from "./read-file.ts";
import type { Settings } from "./settings.ts";

const TAKES_ZERO =
  /^(plugin\.|ui\.|client\.(options|artifact|template)\.|client\.(nomad_service_discovery|bind_wildcard)|consul\.(ssl|verify_ssl|checks_use|use_local)|vault\.(enabled|tls_skip_verify|default_identity\.(env|file)))/;

const MERGES_BY_KEY = /^client\.(meta|chroot_env|host_network|host_volume|variable_grants)$/;

const PLUGINS = "raw_exec exec java qemu docker podman nomad-device-nvidia".split(" ").map((name) => `plugin.${name}.`);

/** Merges the settings of each file in turn, by Nomad's rules. */
export function mergeSettings(files: readonly (readonly Written[])[], { warnings }: Findings): Settings {
  const merged = new Map<string, unknown>();
  for (const file of files) {
    // A plugin's config is replaced whole.
    for (const plugin of PLUGINS) {
      if (!file.some(({ path }) => path.startsWith(plugin))) continue;
      for (const path of merged.keys()) if (path.startsWith(plugin)) merged.delete(path);
    }
    for (const { path, value, place } of file) {
      const earlier = merged.get(path);
      if (path === "client.servers" || path === "plugin.podman.config.socket") {
        merged.set(path, [earlier ?? [], value].flat());
      } else if (path === "consul.client_auto_join") {
        merged.set(path, earlier !== false && value);
      } else if (MERGES_BY_KEY.test(path)) {
        merged.set(path, { ...(earlier as object), ...(value as object) });
      } else if (TAKES_ZERO.test(path) || !isZero(value)) {
        merged.set(path, value);
      } else if (earlier !== undefined) {
        warnings.push(
          diagnose(
            `${path} keeps its earlier value: as in Nomad, false, 0 or an empty value overrides nothing.`,
            place,
          ),
        );
      }
    }
  }
  return Object.fromEntries(merged);
}

function isZero(value: unknown): boolean {
  return !value || (Array.isArray(value) && value.length === 0);
}
