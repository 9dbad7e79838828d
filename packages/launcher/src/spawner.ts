import { spawn } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LaunchError } from "@cgwarden/core/launch";
import { addressOf, closeDescriptor, syscall, trySyscall } from "@cgwarden/linux";
import { MFD_CLOEXEC, O_CLOEXEC } from "./constants.ts";
import { CONTROL_BYTES, DESCRIPTOR, REQUEST_DESCRIPTORS, spawnerImage } from "./spawner-image.ts";
import { struct32, struct64 } from "./table.ts";

const AF_UNIX = 1;
const SOCK_SEQPACKET = 5;
const SOL_SOCKET = 1;
const SCM_RIGHTS = 1;
const MSG_DONTWAIT = 0x40;
const MSG_NOSIGNAL = 0x4000;
const MFD_EXEC = 0x10;
const CMSG_HEADER_BYTES = 16;

/**
 * The one helper that all launches share. It is a few pages large, so it forks in a fraction of the time that Node
 * does, and it clones with `CLONE_PARENT`, so the tasks are our children. It exits when its socket closes.
 */
class Spawner {
  readonly identity = currentIdentity();
  readonly cgroups = ownCgroups();
  readonly #socket: number;
  readonly #control = struct32([
    CMSG_HEADER_BYTES + 4 * REQUEST_DESCRIPTORS,
    0,
    SOL_SOCKET,
    SCM_RIGHTS,
    0,
    0,
    0,
    0,
    0,
    0,
  ]);
  readonly #payload = new Uint8Array(1);
  readonly #iovec = struct64(addressOf(this.#payload), 1);
  readonly #message = struct64(0, 0, addressOf(this.#iovec), 1, addressOf(this.#control), CONTROL_BYTES, 0);

  constructor() {
    const pair = new Int32Array(2);
    syscall("socketpair", AF_UNIX, SOCK_SEQPACKET | O_CLOEXEC, 0, new Uint8Array(pair.buffer));
    const [ours = -1, theirs = -1] = pair;
    try {
      startProcess(theirs);
    } catch (error) {
      closeDescriptor(ours);
      throw error;
    } finally {
      closeDescriptor(theirs);
    }
    this.#socket = ours;
  }

  send(descriptors: readonly number[]): void {
    this.#control.set(struct32(descriptors), CMSG_HEADER_BYTES);
    syscall("sendmsg", this.#socket, this.#message, MSG_DONTWAIT | MSG_NOSIGNAL);
  }

  close(): void {
    closeDescriptor(this.#socket);
  }
}

let shared: Spawner | undefined;
let firstCgroups: string | undefined;

/** Hands a request's descriptors to the spawner, starting one if there is none or it has died. */
export function sendToSpawner(descriptors: readonly number[]): void {
  // A process that has dropped its privileges must not go on starting tasks with the old ones.
  if (shared !== undefined && shared.identity !== currentIdentity()) dismiss();
  if (shared !== undefined) {
    try {
      shared.send(descriptors);
      return;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== "EPIPE" && code !== "ECONNRESET") throw error;
      dismiss();
    }
  }
  shared = new Spawner();
  shared.send(descriptors);
}

/** Lets the spawner go if this process has changed cgroups since it started. Returns whether there was such a change. */
export function dismissIfAstray(): boolean {
  if (shared !== undefined && shared.cgroups !== ownCgroups()) dismiss();
  return firstCgroups !== ownCgroups();
}

function ownCgroups(): string {
  const cgroups = readFileSync("/proc/self/cgroup", "utf8");
  firstCgroups ??= cgroups;
  return cgroups;
}

function dismiss(): void {
  shared?.close();
  shared = undefined;
}

function currentIdentity(): string {
  return `${process.geteuid?.()}:${process.getegid?.()}`;
}

function startProcess(socket: number): void {
  const image = spawnerImage([DESCRIPTOR.table, ...readdirSync("/proc/self/fd").map(Number)]);
  if (runFromMemory(image, socket) || runFromFile(image, socket)) return;
  throw new LaunchError(
    `cannot start the launcher's helper from memory or from ${tmpdir()}: this process is out of processes or ` +
      "descriptors, or may execute neither (set TMPDIR to a folder that is not mounted noexec)",
    { code: "EACCES", syscall: "execve" },
  );
}

function runFromMemory(image: Buffer, socket: number): boolean {
  // Linux 6.3 wants to be told that the file will be executed, and earlier ones refuse the flag.
  let file = trySyscall("memfd_create", "cgwarden-spawn", MFD_CLOEXEC | MFD_EXEC);
  if (file < 0) file = trySyscall("memfd_create", "cgwarden-spawn", MFD_CLOEXEC);
  if (file < 0) return false;
  try {
    writeFileSync(file, image);
    return run("/proc/self/fd/3", [socket, "ignore", "ignore", file]);
  } finally {
    closeDescriptor(file);
  }
}

/** For hosts that forbid executing a memfd (`vm.memfd_noexec`, SELinux). */
function runFromFile(image: Buffer, socket: number): boolean {
  const directory = mkdtempSync(join(tmpdir(), "cgwarden-"));
  try {
    const path = join(directory, "spawn");
    writeFileSync(path, image, { mode: 0o500 });
    return run(path, [socket, "ignore", "ignore"]);
  } finally {
    rmSync(directory, { recursive: true });
  }
}

function run(path: string, stdio: (number | "ignore")[]): boolean {
  try {
    // Detached, so that Ctrl-C at the terminal does not reach it.
    const child = spawn(path, { argv0: "cgwarden-spawn", env: {}, detached: true, stdio });
    child.on("error", () => {}).unref();
    return child.pid !== undefined;
  } catch {
    return false;
  }
}
