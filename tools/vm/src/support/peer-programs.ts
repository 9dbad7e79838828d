import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { sourcesOf } from "../machine/kernel.ts";
import { cacheDir } from "../paths.ts";
import { ensureFolder, findProgram, output } from "../programs.ts";

/** Consul 1.8, downloaded once from Debian 11, the last release to have it. Conda-forge's is too old for Nomad. */
export const consulPath = (): string => fromDebian("consul", "bullseye");
export const prometheusPath = (): string => fromDebian("prometheus", "bookworm");
export const nginxPath = (): string => fromCondaForge("nginx", "1.31.1");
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

/** The one program of a package, downloaded once. */
function fromDebian(name: string, release: string): string {
  const folder = join(cacheDir(), name, release);
  ensureFolder(folder, (draft) => {
    const tree = `${draft}.package`;
    for (const each of [draft, tree]) mkdirSync(each);
    output(findProgram("apt-get", "Debian"), [...sourcesOf(release, `${draft}.apt`), "download", "-qq", name], tree);
    output("dpkg-deb", ["-x", ...readdirSync(tree), "."], tree);
    renameSync(join(tree, "usr/bin", name), join(draft, name));
  });
  return join(folder, name);
}
