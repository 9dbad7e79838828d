import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { nomadDir, repoRoot } from "../paths.ts";

/** The built CLI. The runner builds it for any test that uses this name. */
export const cli: string = /* @__PURE__ */ join(repoRoot, "apps/agent/dist/cli.js");

/** Pass this as `-config` to every real Nomad agent: it keeps Nomad on loopback. */
export const nomadOfflineConfig: string = /* @__PURE__ */ join(repoRoot, "tools/vm/nomad-offline.hcl");

/** Real Nomad, of a version that the file's `// nomad:` header names. */
export function nomadPath(version: string): string {
  const path = join(nomadDir(), version, "bin/nomad");
  if (!existsSync(path)) throw new Error(`Nomad ${version} is not here: add "// nomad: ${version}" to the header`);
  return path;
}

/** The bundle of a program beside the test: `childPath(new URL("holder.child.ts", import.meta.url))`. */
export function childPath(source: URL): string {
  const name = relative(repoRoot, fileURLToPath(source)).replace(/\.ts$/, ".mjs");
  return join(process.env.CGWARDEN_BUNDLES ?? "", name);
}
