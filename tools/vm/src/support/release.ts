import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { repoRoot } from "../paths.ts";
import { tempDir } from "./scratch.ts";

export const LAST_RELEASE = "f2df66b";

/** Builds it from git, and returns its command. */
export function buildLastRelease(): string {
  const folder = tempDir();
  // The last step is what npm runs to install from a git URL.
  const script = 'git -C "$0" archive "$1" | tar -x && node tools/config/prepare.js';
  const env = { ...process.env, npm_config_user_agent: undefined };
  execFileSync("sh", ["-c", script, repoRoot, LAST_RELEASE], { cwd: folder, env, stdio: "pipe" });
  return join(folder, "apps/agent/dist/cli.js");
}
