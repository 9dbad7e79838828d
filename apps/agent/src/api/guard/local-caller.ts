import { readdirSync, readlinkSync } from "node:fs";
import type { Socket } from "node:net";
import { setImmediate as breathe } from "node:timers/promises";
import { isLoopback, plainAddress } from "../../wire/addresses.ts";
import { findSocketOwner } from "./socket-owner.ts";

const PROCESSES_PER_TURN = 32;

/** Tells who needs no token under `--dev`: root and the agent's own user, but never from inside an `exec` task. */
export class LocalCallers {
  readonly #trusted = new WeakSet<Socket>();
  #lastHolder = String(process.pid);

  async isTrusted(socket: Socket): Promise<boolean> {
    if (!this.#trusted.has(socket) && (await this.#judge(socket))) this.#trusted.add(socket);
    return this.#trusted.has(socket);
  }

  async #judge({ remoteAddress, remotePort, localAddress, localPort }: Socket): Promise<boolean> {
    if (!isLoopback(remoteAddress) || !isLoopback(localAddress) || !remotePort || !localPort) return false;
    const owner = await findSocketOwner(
      { address: plainAddress(remoteAddress), port: remotePort },
      { address: plainAddress(localAddress), port: localPort },
    );
    // A socket that has been closed shows inode 0, and on some kernels uid 0 with it.
    if (!owner?.inode) return false;
    if (owner.uid === process.geteuid?.()) return this.#isHeldOnHost(owner.inode);
    // An unprivileged agent cannot look into root's processes, and cannot have started a task as root.
    return owner.uid === 0;
  }

  /**
   * An `exec` task shares the host's network and may run as root, but has a mount namespace of its own. This looks for
   * a holder of the socket in ours, because not finding one among the tasks would prove nothing: a task can hide a
   * descriptor in a message to itself.
   */
  async #isHeldOnHost(inode: number): Promise<boolean> {
    const host = readlinkSync("/proc/self/ns/mnt");
    const holds = (pid: string): boolean => holdsSocket(pid, inode, host);
    if (holds(this.#lastHolder)) return true;
    const newestFirst = readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name))
      .reverse();
    for (const [count, pid] of newestFirst.entries()) {
      if (holds(pid)) {
        this.#lastHolder = pid;
        return true;
      }
      if (count % PROCESSES_PER_TURN === PROCESSES_PER_TURN - 1) await breathe();
    }
    return false;
  }
}

function holdsSocket(pid: string, inode: number, mountNamespace: string): boolean {
  const isOnHost = (): boolean => unlessHidden(() => readlinkSync(`/proc/${pid}/ns/mnt`)) === mountNamespace;
  const isTheSocket = (descriptor: string): boolean =>
    unlessHidden(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`)) === `socket:[${inode}]`;
  const descriptors = isOnHost() ? unlessHidden(() => readdirSync(`/proc/${pid}/fd`)) : undefined;
  // Asked again, in case the process entered a task's namespaces meanwhile.
  return descriptors?.findLast(isTheSocket) !== undefined && isOnHost();
}

/** The process has ended, or is not ours to look at. Either way it vouches for nobody. */
function unlessHidden<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
