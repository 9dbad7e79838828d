import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { sourcesOf } from "../machine/kernel.ts";
import { cacheDir } from "../paths.ts";
import { ensureFolder, findProgram, output } from "../programs.ts";

/** Consul 1.8, downloaded once from Debian 11, the last release to have it. Conda-forge's is too old for Nomad. */
export function consulPath(): string {
  const folder = join(cacheDir(), "consul", "bullseye");
  ensureFolder(folder, (draft) => {
    const tree = `${draft}.package`;
    for (const each of [draft, tree]) mkdirSync(each);
    output(
      findProgram("apt-get", "Debian"),
      [...sourcesOf("bullseye", `${draft}.apt`), "download", "-qq", "consul"],
      tree,
    );
    output("dpkg-deb", ["-x", ...readdirSync(tree), "."], tree);
    renameSync(join(tree, "usr/bin/consul"), join(draft, "consul"));
  });
  return join(folder, "consul");
}

export const traefikPath = (): string => fromCondaForge("traefik", "3.7.1");
export const vaultPath = (): string => fromCondaForge("vault", "1.21.4");
export const goPath = (): string => fromCondaForge("go-nocgo", "1.26.3", "go");

/** Downloaded once. */
function fromCondaForge(name: string, version: string, program = name): string {
  const folder = join(cacheDir(), name, version);
  ensureFolder(folder, (draft) => {
    const micromamba = findProgram("micromamba", "conda-forge (https://mamba.readthedocs.io)");
    output(micromamba, ["create", "-y", "-p", draft, "--override-channels", "-c", "conda-forge", `${name}=${version}`]);
  });
  return join(folder, "bin", program);
}
