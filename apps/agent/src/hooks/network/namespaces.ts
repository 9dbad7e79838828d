import { mkdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errnoOf } from "@cgwarden/core/util";
import { launch } from "@cgwarden/launcher";
import { syscall, trySyscall } from "@cgwarden/linux";
import { toolFolders } from "../../cni/installation.ts";
import { messageOf } from "../../model/errors.ts";

/** Network namespaces, each kept alive by a mount. Every call may be repeated. */
export interface Namespaces {
  pathOf(name: string): string;
  exists(name: string): boolean;
  /** It has only loopback, which is up. */
  create(name: string): Promise<void>;
  remove(name: string): void;
}

/** Where Nomad keeps its own, and `ip netns` looks. */
const FOLDER = "/run/netns";
const NSFS_MAGIC = 0x6e736673;
const MS_BIND = 0x1000;
const MS_REC = 0x4000;
const MS_SHARED = 0x100000;
const MNT_DETACH = 2;

const pathOf = (name: string): string => join(FOLDER, name);

export const hostNamespaces: Namespaces = {
  pathOf,
  exists(name) {
    try {
      return statfsSync(pathOf(name)).type === NSFS_MAGIC;
    } catch (error) {
      if (errnoOf(error) === "ENOENT") return false;
      throw error;
    }
  },
  async create(name) {
    try {
      shareFolder();
      await mountNew(pathOf(name));
    } catch (cause) {
      const code = errnoOf(cause);
      const hint = code === "EPERM" || code === "EACCES" ? "; it needs root, with CAP_SYS_ADMIN and CAP_NET_ADMIN" : "";
      const message = `cannot make the network namespace ${pathOf(name)}: ${messageOf(cause)}${hint}`;
      throw Object.assign(new Error(message, { cause }), { code });
    }
  },
  remove(name) {
    while (hostNamespaces.exists(name)) syscall("umount2", pathOf(name), MNT_DETACH);
    rmSync(pathOf(name), { force: true });
  },
};

/** As `ip netns add` does. If that did it later, it would bury our mounts where they cannot be removed. */
function shareFolder(): void {
  mkdirSync(FOLDER, { recursive: true });
  if (trySyscall("mount", "none", FOLDER, 0, MS_SHARED | MS_REC, 0) === 0) return;
  syscall("mount", FOLDER, FOLDER, 0, MS_BIND | MS_REC, 0);
  syscall("mount", "none", FOLDER, 0, MS_SHARED | MS_REC, 0);
}

/** A child makes it, as that can take the kernel a while. `cat` waits, and ends with us. */
async function mountNew(path: string): Promise<void> {
  const child = await launch(["cat"], {
    namespaces: ["network"],
    searchPath: toolFolders(),
    cwd: "/",
    stdio: ["pipe", "ignore", "ignore"],
  });
  try {
    writeFileSync(path, "", { mode: 0o444 });
    syscall("mount", `/proc/${child.pid}/ns/net`, path, 0, MS_BIND, 0);
  } finally {
    child.kill("SIGKILL");
    child.stdin?.destroy();
  }
}
