import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import type { Share } from "../machine/initrd.ts";
import { cacheDir } from "../paths.ts";
import { nginxPath, prometheusPath } from "../support/peer-programs.ts";
import type { Header } from "./header.ts";

/** Downloads those that the headers name, and returns what a guest needs for `prometheusPath` and `nginxPath` to find them. */
export function sharePeers(headers: readonly Header[]): { shares: Share[]; env: Record<string, string> } {
  const folders = [
    ...(headers.some((header) => header.prometheus) ? [dirname(prometheusPath())] : []),
    ...(headers.some((header) => header.nginx) ? [dirname(dirname(nginxPath()))] : []),
  ];
  if (folders.length === 0) return { shares: [], env: {} };
  const shares = folders.map((folder): Share => ({ folder, access: "ro" }));
  return { shares, env: { CGWARDEN_CACHE: realpathSync(cacheDir()) } };
}
