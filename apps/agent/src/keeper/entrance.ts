import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import type { Release } from "@cgwarden/core";
import { tryLock } from "@cgwarden/linux";
import type { KeeperDirectory } from "./paths.ts";

/** The lock that makes a keeper the only one of its folder, and the socket by which agents find it. */
export class Entrance {
  readonly #directory: KeeperDirectory;
  readonly #accept: (socket: Socket) => void;
  #unlock: Release | undefined;
  #listener: Server | undefined;

  constructor(directory: KeeperDirectory, accept: (socket: Socket) => void) {
    this.#directory = directory;
    this.#accept = accept;
    this.#unlock = tryLock(directory.path, "exclusive");
    if (!this.#unlock) throw new Error(`another keeper is running on ${directory.path}`);
  }

  async open(): Promise<void> {
    const { socket } = this.#directory;
    // Closing it removes whatever has its path, so that comes first.
    this.#listener?.close();
    rmSync(socket, { force: true });
    this.#listener = createServer(this.#accept).listen(socket);
    await once(this.#listener, "listening");
    // Running out of descriptors fails one connection, and must not end the parent of all tasks.
    this.#listener.on("error", complain);
  }

  /** Whether someone had removed the folder or what is in it, and it is ours again. */
  reopenIfRemoved(): boolean {
    if (existsSync(this.#directory.socket) || !existsSync(this.#directory.path)) return false;
    this.#unlock?.();
    this.#unlock = tryLock(this.#directory.path, "exclusive");
    if (this.#unlock) this.open().catch(complain);
    return this.#unlock !== undefined;
  }
}

function complain(error: Error): void {
  console.error(`cgwarden keeper: ${error.message}`);
}
