import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const repoRoot: string = resolve(import.meta.dirname, "../../..");

/** Where downloads are kept: kernels, Nomad releases and container engines. */
export function cacheDir(): string {
  return process.env.CGWARDEN_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cgwarden");
}

export function nomadDir(): string {
  return process.env.CGWARDEN_NOMAD_DIR || join(cacheDir(), "nomad");
}

export function enginesDir(): string {
  return process.env.CGWARDEN_ENGINES_DIR || join(cacheDir(), "engines");
}
