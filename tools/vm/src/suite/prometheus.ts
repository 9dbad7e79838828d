import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import type { Share } from "../machine/initrd.ts";
import { cacheDir } from "../paths.ts";
import { prometheusPath } from "../support/peer-programs.ts";

/** Downloads it once, and returns what a guest needs for `prometheusPath` to find it. */
export function sharePrometheus(wanted: boolean): { shares: Share[]; env: Record<string, string> } {
  if (!wanted) return { shares: [], env: {} };
  const folder = dirname(prometheusPath());
  return { shares: [{ folder, access: "ro" }], env: { CGWARDEN_CACHE: realpathSync(cacheDir()) } };
}
