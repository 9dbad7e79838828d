// npm runs this, on the user's own Node, to install cgwarden from a git URL. It knows nothing of the workspace.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

if (!process.env.npm_config_user_agent?.startsWith("pnpm")) {
  const { packageManager } = JSON.parse(readFileSync("package.json", "utf8"));
  // The outer npm's settings, such as --global or --omit=dev, are not meant for this build.
  const { npm_config_global, npm_config_omit, npm_config_user_agent, ...inherited } = process.env;
  const options = { stdio: ["ignore", 2, 2], env: { ...inherited, CI: "true" } };
  execFileSync("npx", ["-y", packageManager, "install", "--frozen-lockfile"], options);
  execFileSync("npx", ["-y", packageManager, "--filter", "./apps/agent", "build"], options);
}
