import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { cacheDir } from "../paths.ts";
import { ensureFolder, findProgram, output, UsageError } from "../programs.ts";
import type { KernelVersion } from "./layouts.ts";

/** `boot` is loaded in every guest; `ext4` only for a test that mounts a disk. */
export const moduleSets = {
  boot: ["virtio_pci", "9pnet_virtio", "9p", "overlay", "loop", "virtio_blk"],
  ext4: ["crc32c_generic", "ext4"],
};

/** What a container engine makes the kernel load, as it needs it. */
const networkModules = /^kernel\/(net|lib|crypto|arch\/x86\/crypto)\/|\/(veth|dummy|tun)\.ko|^modules\./;

const xzMagic = Buffer.from("fd377a585a00", "hex");
const zstdMagic = Buffer.from("28b52ffd", "hex");

/**
 * The folder with Debian's kernel of that series: `vmlinux`, a folder per module set, and `network`, which is a part of
 * `/lib/modules`. Downloads it once.
 */
export function ensureKernel(version: KernelVersion): string {
  const folder = join(cacheDir(), "kernels", `linux-${version}`);
  ensureFolder(folder, (draft) => {
    const tree = join(draft, "package");
    mkdirSync(tree, { recursive: true });
    download(version, tree);
    const [release = ""] = readdirSync(join(tree, "lib/modules"));
    writeFileSync(join(draft, "vmlinux"), uncompressedKernel(readFileSync(join(tree, `boot/vmlinuz-${release}`))));
    output(findProgram("depmod", "kmod"), ["-b", tree, release]);
    for (const [set, names] of Object.entries(moduleSets)) copyModules(tree, release, names, join(draft, set));
    const modules = join(tree, "lib/modules", release);
    for (const path of readdirSync(modules, { recursive: true, encoding: "utf8" })) {
      if (networkModules.test(path) && /\.ko|^modules\./.test(path))
        cpSync(join(modules, path), join(draft, "network", release, path));
    }
    rmSync(tree, { recursive: true });
  });
  return folder;
}

function download(version: KernelVersion, tree: string): void {
  const series = version.replace(".", "\\.");
  const sources = version === "5.10" ? sourcesOf("bullseye", `${tree}.apt`) : [];
  const offered = output(findProgram("apt-cache", "Debian"), [
    ...sources,
    "search",
    "--names-only",
    `^linux-image-${series}\\.[0-9]+(-[0-9]+|\\+deb[0-9]+)-amd64$`,
  ]).match(/^\S+/gm);
  const name = offered?.sort((a, b) => a.localeCompare(b, "en", { numeric: true })).at(-1);
  if (name === undefined) {
    throw new UsageError(`apt offers no Linux ${version}; Debian 12 does, after "apt-get update"`);
  }
  console.error(`Downloading ${name}`);
  output("apt-get", [...sources, "download", "-qq", name], tree);
  rmSync(`${tree}.apt`, { recursive: true, force: true });
  output("dpkg-deb", ["-x", ...readdirSync(tree), "."], tree);
  if (!existsSync(join(tree, "lib"))) symlinkSync("usr/lib", join(tree, "lib"));
}

/** Options that have apt read another Debian release from this host's mirror, with all its state in `folder`. */
export function sourcesOf(release: string, folder: string): string[] {
  const mirrors = output("apt-get", ["indextargets", "--format", "$(REPO_URI)"]).split("\n");
  const keyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
  mkdirSync(join(folder, "lists/partial"), { recursive: true });
  writeFileSync(join(folder, "status"), "");
  writeFileSync(
    join(folder, "sources.list"),
    `deb [signed-by=${keyring}] ${mirrors.find((uri) => !uri.includes("security"))} ${release} main\n`,
  );
  const settings = {
    "Dir::Etc::sourcelist": join(folder, "sources.list"),
    "Dir::Etc::sourceparts": "-",
    "Dir::Cache": folder,
    "Dir::State::lists": join(folder, "lists"),
    "Dir::State::status": join(folder, "status"),
    "APT::Sandbox::User": userInfo().username,
  };
  const options = Object.entries(settings).flatMap(([name, value]) => ["-o", `${name}=${value}`]);
  output("apt-get", [...options, "-qq", "update"]);
  return options;
}

/** A kernel that unpacks itself spends seconds of every emulated boot on it. QEMU boots the ELF file inside directly. */
function uncompressedKernel(image: Buffer): Buffer {
  // The x86 boot protocol's header locates the payload, whose last four bytes are its unpacked size.
  const start = (image.readUInt8(0x1f1) + 1) * 512 + image.readUInt32LE(0x248);
  return uncompressed(image.subarray(start, start + image.readUInt32LE(0x24c) - 4));
}

function uncompressed(input: Buffer): Buffer {
  const options = { input, maxBuffer: 2 ** 30 };
  if (input.indexOf(xzMagic) === 0) return execFileSync(findProgram("xz", "xz-utils"), ["-dc"], options);
  if (input.indexOf(zstdMagic) === 0) return execFileSync(findProgram("zstd", "zstd"), ["-dc"], options);
  return input;
}

/** Numbers the files in the order in which they must be loaded. */
function copyModules(tree: string, release: string, names: readonly string[], folder: string): void {
  const plan = output(findProgram("modprobe", "kmod"), ["-d", tree, "-S", release, "-a", "--show-depends", ...names]);
  mkdirSync(folder);
  [...new Set(plan.match(/(?<=^insmod )\S+/gm))].forEach((file, order) => {
    writeFileSync(join(folder, `${String(order).padStart(2, "0")}.ko`), uncompressed(readFileSync(file)));
  });
}
