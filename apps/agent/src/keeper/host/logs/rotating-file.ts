import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
} from "node:fs";
import type { LogFiles } from "../../../ports/task-host.ts";

const { O_CREAT, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_WRONLY } = constants;
/** What opening gives for a symlink, a FIFO or a folder in a log file's place. */
const NOT_A_FILE = ["ELOOP", "ENXIO", "EISDIR"];

/** Where the next bytes go, and how many fit there. */
export interface WritePosition {
  readonly descriptor: number;
  readonly offset: number;
  readonly bytes: number;
}

/**
 * The numbered files of one stream. Tasks can write to their folder and we may be root, so nothing there is followed,
 * and only plain files with one name are written to.
 */
export class RotatingFile {
  readonly #files: LogFiles;
  readonly #prefix: string;
  #descriptor: number | undefined;
  #inode: number | undefined;
  #size = 0;
  #index = 0;

  constructor(files: LogFiles, stream: string) {
    this.#files = files;
    this.#prefix = `${files.name}.${stream}.`;
  }

  room(): WritePosition {
    if (this.#descriptor !== undefined) this.#noticeChanges();
    if (this.#size >= this.#files.maxFileBytes) this.close();
    this.#descriptor ??= this.#openNewest();
    return { descriptor: this.#descriptor, offset: this.#size, bytes: this.#files.maxFileBytes - this.#size };
  }

  /** How many bytes the stream has had, over all its files. */
  total(): number {
    const { offset } = this.room();
    return this.#index * this.#files.maxFileBytes + offset;
  }

  wrote(bytes: number): void {
    this.#size += bytes;
  }

  /** `room` opens it again. */
  close(): void {
    const descriptor = this.#descriptor;
    this.#descriptor = undefined;
    if (descriptor !== undefined) closeSync(descriptor);
  }

  /** An operator who wants room truncates a live log, or deletes or moves it. */
  #noticeChanges(): void {
    const found = lstatSync(`${this.#files.directory}/${this.#prefix}${this.#index}`, { throwIfNoEntry: false });
    if (found && found.ino === this.#inode) this.#size = found.size;
    else this.close();
  }

  /** Carries on in the newest file if it has room, else starts the next and removes those past `maxFiles`. */
  #openNewest(): number {
    if (!existsSync(this.#files.directory)) mkdirSync(this.#files.directory, 0o755);
    const directory = openSync(this.#files.directory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    try {
      const pathOf = (index: number): string => `/proc/self/fd/${directory}/${this.#prefix}${index}`;
      const indexes = readdirSync(`/proc/self/fd/${directory}`)
        .filter((name) => name.startsWith(this.#prefix) && /^\d{1,15}$/.test(name.slice(this.#prefix.length)))
        .map((name) => Number(name.slice(this.#prefix.length)));
      const newest = indexes.reduce((a, b) => Math.max(a, b), this.#index);
      // A follower holds a place in the file that has gone, so what comes next gets a new number.
      const isGone = this.#inode !== undefined && !indexes.includes(newest);
      const current = isGone ? undefined : this.#openIfUsable(pathOf(newest));
      this.#index = newest;
      if (current !== undefined) return current;
      // Removing first frees the space that the new file may need.
      for (const index of indexes) if (index <= newest + 1 - this.#files.maxFiles) removeFile(pathOf(index));
      const next = this.#openIfUsable(pathOf(newest + 1));
      if (next === undefined) throw Object.assign(new Error("another file is in the way"), { code: "EEXIST" });
      this.#index++;
      return next;
    } finally {
      closeSync(directory);
    }
  }

  #openIfUsable(path: string): number | undefined {
    let descriptor: number;
    try {
      descriptor = openSync(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0o644);
    } catch (error) {
      if (NOT_A_FILE.includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
      throw error;
    }
    const stats = fstatSync(descriptor);
    if (stats.isFile() && stats.nlink === 1 && stats.size < this.#files.maxFileBytes) {
      this.#size = stats.size;
      this.#inode = stats.ino;
      return descriptor;
    }
    closeSync(descriptor);
    return undefined;
  }
}

function removeFile(path: string): void {
  try {
    rmSync(path, { force: true });
  } catch (error) {
    // A folder of that name is the task's own.
    if ((error as NodeJS.ErrnoException).code !== "ERR_FS_EISDIR") throw error;
  }
}
