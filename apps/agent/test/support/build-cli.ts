import { join } from "node:path";
import { build } from "tsup";

/** Builds the CLI apart from `dist`, which a build may be replacing. Tests get its path from `inject("cli")`. */
export default async function setup(project) {
  const outDir = join(import.meta.dirname, "../../.test-build");
  await build({ outDir, silent: true, metafile: true });
  project.provide("cli", join(outDir, "cli.js"));
}
