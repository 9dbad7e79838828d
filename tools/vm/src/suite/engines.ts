import { mkdirSync, readdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import type { Share } from "../machine/initrd.ts";
import { cacheDir, enginesDir } from "../paths.ts";
import { ensureFolder, output } from "../programs.ts";

const PACKAGES = [
  ...["docker.io", "containerd", "runc", "tini", "iptables", "iproute2", "docker-registry"],
  ...["podman", "conmon", "catatonit", "containernetworking-plugins", "golang-github-containers-common"],
];
/** Debian 13's runc needs a newer libc, so its Docker runs with Debian 12's. */
const NEWER_PACKAGES = ["docker.io", "containerd"];

/** Unpacks Debian's container engines once, installing nothing, and returns what a guest must share to run them. */
export function unpackEngines(wanted: boolean): Share[] {
  if (!wanted) return [];
  ensureFolder(join(enginesDir(), "debian-12"), (draft) => {
    console.error("Downloading Docker, Podman and a registry");
    // The guest has the host's /usr, so it needs only the libraries that the host lacks.
    const plan = output("apt-get", ["install", "--simulate", "--no-install-recommends", ...PACKAGES]);
    unpack(draft, [...PACKAGES, ...(plan.match(/(?<=^Inst )lib\S+/gm) ?? [])], []);
    // An install makes these through update-alternatives.
    for (const name of ["iptables", "ip6tables"].flatMap((tool) => [tool, `${tool}-save`, `${tool}-restore`]))
      symlinkSync("xtables-nft-multi", join(draft, "usr/sbin", name));
  });
  ensureFolder(join(enginesDir(), "debian-13"), (draft) => {
    const state = join(draft, "apt");
    unpack(draft, NEWER_PACKAGES, aptOptionsFor("trixie", state));
    rmSync(state, { recursive: true });
  });
  const kernels = join(cacheDir(), "kernels");
  mkdirSync(kernels, { recursive: true });
  return [enginesDir(), kernels].map((folder) => ({ folder: realpathSync(folder), access: "ro" }));
}

export function enginesEnv([engines, kernels]: readonly Share[]): Record<string, string> {
  return engines && kernels ? { CGWARDEN_ENGINES_DIR: engines.folder, CGWARDEN_KERNELS_DIR: kernels.folder } : {};
}

/** The same for Debian's headless JRE, whose folder a guest finds in `CGWARDEN_JRE_DIR`. */
export function unpackJava(wanted: boolean): { shares: Share[]; env: Record<string, string> } {
  if (!wanted) return { shares: [], env: {} };
  const path = join(cacheDir(), "jre-17");
  ensureFolder(path, (draft) => unpack(draft, ["openjdk-17-jre-headless"], []));
  const folder = realpathSync(path);
  return { shares: [{ folder, access: "ro" }], env: { CGWARDEN_JRE_DIR: folder } };
}

function unpack(folder: string, packages: readonly string[], aptOptions: readonly string[]): void {
  mkdirSync(folder, { recursive: true });
  output("apt-get", ["download", "-qq", ...AS_THIS_USER, ...aptOptions, ...packages], folder);
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".deb"))) {
    output("dpkg-deb", ["-x", file, "."], folder);
    rmSync(join(folder, file));
  }
}

const AS_THIS_USER = ["-o", `APT::Sandbox::User=${userInfo().username}`];

/** Fetches the lists of another Debian release from this host's mirror into `state`, apart from the host's own. */
function aptOptionsFor(suite: string, state: string): string[] {
  const mirrors = output("apt-get", ["indextargets", "--format", "$(REPO_URI)"]).split("\n");
  const mirror = mirrors.find((uri) => !uri.includes("security"));
  mkdirSync(join(state, "lists/partial"), { recursive: true });
  writeFileSync(join(state, "status"), "");
  const keyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
  writeFileSync(join(state, "sources.list"), `deb [signed-by=${keyring}] ${mirror} ${suite} main\n`);
  const options = [
    ...[`Dir::Etc::sourcelist=${state}/sources.list`, "Dir::Etc::sourceparts=-", `Dir::Cache=${state}`],
    ...[`Dir::State::lists=${state}/lists`, `Dir::State::status=${state}/status`],
  ].flatMap((option) => ["-o", option]);
  output("apt-get", ["update", "-qq", ...AS_THIS_USER, ...options]);
  return options;
}
