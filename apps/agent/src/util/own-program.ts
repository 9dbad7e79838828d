import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The arguments for Node that run another of our entries: the built file, or where there is none, its source. */
export function ownProgram(built: URL, source: URL): string[] {
  return existsSync(built) ? [fileURLToPath(built)] : ["--conditions=@cgwarden/source", fileURLToPath(source)];
}
