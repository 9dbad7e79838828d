import { closeSync, constants, existsSync, fchmodSync, fstatSync, mkdirSync, openSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import type { StreamName } from "./host/logs/pipes.ts";

/** The keeper's folder. Whoever can reach the socket in it can run anything as the keeper's user. */
export interface KeeperDirectory {
  readonly path: string;
  /** Goes through a descriptor, since a socket's path is limited to 107 bytes and a data folder's is not. */
  readonly socket: string;
  close(): void;
}

export function openKeeperDirectory(path: string): KeeperDirectory {
  let descriptor = openPrivate(path);
  return {
    path: realpathSync(path),
    get socket() {
      // Someone has removed the folder. It is made again, but not the state folder around it.
      if (fstatSync(descriptor).nlink === 0 && existsSync(dirname(path))) {
        const removed = descriptor;
        descriptor = openPrivate(path);
        closeSync(removed);
      }
      return `/proc/self/fd/${descriptor}/socket`;
    },
    close: () => closeSync(descriptor),
  };
}

function openPrivate(path: string): number {
  mkdirSync(path, { recursive: true, mode: 0o711 });
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_DIRECTORY);
  const { uid } = fstatSync(descriptor);
  if (uid !== process.geteuid?.()) {
    closeSync(descriptor);
    throw new Error(`${path} belongs to user ${uid}; run the agent and the keeper as that user, or change its owner`);
  }
  fchmodSync(descriptor, 0o700);
  return descriptor;
}

export function fifoPath(directory: string, id: string, stream: StreamName): string {
  return runFile(directory, id, `.${stream}`);
}

export function runFile(directory: string, id: string, suffix: string): string {
  if (id.includes("/")) throw Object.assign(new Error(`${JSON.stringify(id)} cannot name a run`), { code: "EINVAL" });
  return `${directory}/${id}${suffix}`;
}
