import type { Readable } from "node:stream";

/** A file for a task, such as a rendered template or a token. It belongs to the task's user unless it says otherwise. */
export interface TaskFile {
  /** Relative to the allocation's folder, with no `..`. */
  readonly path: string;
  readonly content: string | Uint8Array;
  readonly mode: number;
  readonly uid?: number;
  readonly gid?: number;
}

export interface TaskFolder {
  readonly task: string;
  readonly user?: string;
  /** Its secrets are on a tmpfs. */
  readonly isolated: boolean;
  /** Its user is one of an image's, which the host does not know. */
  readonly anyUser?: boolean;
  /** The size of an isolated task's tmpfs, if the job sets one. */
  readonly secretsMB?: number;
}

/** The allocations' folders on disk. Each call may be repeated. */
export interface AllocationFolders {
  pathOf(allocationId: string): string;
  /** Makes the shared folders and the task's own. */
  build(allocationId: string, folder: TaskFolder): Promise<void>;
  /** Replaces each file at once, makes the folders above it, and follows no link. */
  write(allocationId: string, folder: TaskFolder, files: readonly TaskFile[]): Promise<void>;
  /**
   * A regular file of up to 16 MiB, or `undefined` if there is none. `path` is as in `TaskFile`. No link leads out of
   * the allocation's folder, or into another task's secrets.
   */
  read(allocationId: string, folder: TaskFolder, path: string): Promise<Buffer | undefined>;
  /**
   * Moves `alloc/data` and each task's `local` from an ended allocation into this one, where it has none yet. A crash
   * leaves each on one side or the other. False if that allocation has no folder.
   */
  inherit(allocationId: string, folders: readonly TaskFolder[], fromId: string): Promise<boolean>;
  /** The same, from the tar archive of the allocation `fromId` of another node. */
  unpack(allocationId: string, folders: readonly TaskFolder[], fromId: string, archive: Readable): Promise<void>;
  /** The task has ended: its secrets need no longer be mounted. */
  release(allocationId: string, folder: TaskFolder): Promise<void>;
  remove(allocationId: string): Promise<void>;
}
