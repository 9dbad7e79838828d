import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { Share } from "../machine/initrd.ts";
import { nomadDir } from "../paths.ts";
import { ensureFolder, findProgram, output, UsageError } from "../programs.ts";

/** Installs each release once, and returns what a guest must share to see them. */
export function installNomad(versions: readonly string[]): Share[] {
  return [...new Set(versions)].map((version) => {
    if (!/^\d+\.\d+\.\d+$/.test(version)) throw new UsageError(`"${version}" is not a Nomad version such as 1.11.3`);
    const folder = join(nomadDir(), version);
    ensureFolder(folder, (draft) => {
      const micromamba = findProgram("micromamba", "conda-forge (https://mamba.readthedocs.io)");
      console.error(`Installing Nomad ${version} from conda-forge`);
      output(micromamba, ["create", "-y", "-p", draft, "--override-channels", "-c", "conda-forge", `nomad=${version}`]);
    });
    return { folder: realpathSync(nomadDir()), access: "ro" };
  });
}

/** Tells a test process where its bundled children and the Nomad releases are, and hides this machine's daemons and plugins. */
export function supportEnv(bundlesDir: string, nomadShares: readonly Share[]): Record<string, string> {
  return {
    CGWARDEN_BUNDLES: bundlesDir,
    CGWARDEN_NOMAD_DIR: nomadShares[0]?.folder ?? nomadDir(),
    DOCKER_HOST: "unix:///nonexistent/docker.sock",
    CONTAINER_HOST: "unix:///nonexistent/podman.sock",
    CONSUL_HTTP_ADDR: "unix:///nonexistent/consul.sock",
    VAULT_ADDR: "unix:///nonexistent/vault.sock",
    CNI_PATH: "/nonexistent",
  };
}
