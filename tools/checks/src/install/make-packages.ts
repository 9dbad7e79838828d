// Leaves the agent's tarball and its Debian package in `release/`. It publishes nothing.
import { copyFileSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { repoRoot } from "@cgwarden/vm/host";
import { readPublished } from "../packages.ts";
import { buildDeb } from "./deb.ts";
import { pack } from "./tools.ts";

const tarball = await pack(readPublished(join(repoRoot, "apps/agent")));
mkdirSync(join(repoRoot, "release"), { recursive: true });
for (const file of [tarball, await buildDeb(tarball)]) {
  const kept = join("release", basename(file));
  copyFileSync(file, join(repoRoot, kept));
  console.log(kept);
}
