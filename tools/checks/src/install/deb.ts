import { chmodSync, cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { repoRoot, tempDir } from "@cgwarden/vm/host";
import { install, must } from "./tools.ts";

const HOME = "usr/lib/cgwarden";

/** Makes a Debian package, for this machine's architecture, of what npm installs from the agent's tarball. */
export async function buildDeb(tarball: string): Promise<string> {
  const modules = join(await install(tarball), "node_modules");
  const agent = join(modules, "cgwarden");
  const { version, description } = JSON.parse(readFileSync(join(agent, "package.json"), "utf8"));
  const architecture = (await must(["dpkg", "--print-architecture"])).trim();
  const root = tempDir();
  const at = (path: string): string => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    return join(root, path);
  };
  const copy = (from: string, to: string): void => cpSync(from, at(to), { recursive: true });

  for (const part of ["dist", "package.json"]) copy(join(agent, part), `${HOME}/${part}`);
  for (const library of ["koffi", "@koromix"]) copy(join(modules, library), `${HOME}/node_modules/${library}`);
  copy(join(agent, "systemd"), "usr/lib/systemd/system");
  copy(join(agent, "prometheus"), "usr/share/cgwarden/prometheus");
  copy(join(repoRoot, "docs"), "usr/share/doc/cgwarden");
  copy(join(repoRoot, "LICENSE"), "usr/share/doc/cgwarden/copyright");
  copy(join(repoRoot, "apps/agent/debian"), "DEBIAN");
  symlinkSync("../lib/cgwarden/dist/cli.js", at("usr/bin/cgwarden"));
  mkdirSync(at("etc/cgwarden.d"));

  const control = {
    Package: "cgwarden",
    Version: version,
    Architecture: architecture,
    Maintainer: "The cgwarden authors",
    "Installed-Size": Number.parseInt(await must(["du", "-sk", root]), 10),
    Depends: "nodejs (>= 20), libc6 (>= 2.28)",
    Suggests: "docker.io | podman, containernetworking-plugins, iptables, git",
    Section: "admin",
    Priority: "optional",
    Description: description,
  };
  const fields = Object.entries(control).map(([name, value]) => `${name}: ${value}\n`);
  writeFileSync(at("DEBIAN/control"), fields.join(""));
  chmodSync(root, 0o755);
  await must(["chmod", "-R", "a+rX,go-w", root]);
  const deb = join(tempDir(), `cgwarden_${version}_${architecture}.deb`);
  await must(["dpkg-deb", "--root-owner-group", "--build", root, deb]);
  return deb;
}
