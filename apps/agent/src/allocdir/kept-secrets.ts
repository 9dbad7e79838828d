import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { errnoOf } from "@cgwarden/core/util";
import { messageOf } from "../model/errors.ts";
import type { FeatureContext } from "../ports/feature-context.ts";
import type { TaskScope } from "../ports/hook.ts";
import { builtin } from "../util/builtin.ts";

/** A failure is a warning: the task runs all the same, and the next agent fetches its secrets again. */
export interface Kept<T> {
  read(): T | undefined;
  write(value: T): void;
  remove(): void;
}

const IN_MEMORY = "/dev/shm/cgwarden-";

/**
 * What the next agent must know of a running task, and no disk may hold. It lies on a tmpfs, so it ends with the boot
 * as the task does. A link in the state folder leads there.
 */
export class KeptSecrets {
  readonly #stateDir: string;
  readonly #link: string;
  readonly #warn: (message: string) => void;

  constructor({ stateDir, warn }: Pick<FeatureContext, "stateDir" | "warn">) {
    this.#stateDir = stateDir;
    this.#link = join(stateDir, "secrets");
    this.#warn = warn;
  }

  of<T>(scope: Pick<TaskScope, "allocation" | "task">, name: string): Kept<T> {
    const [allocationId, task] = [scope.allocation.ID, scope.task.Name];
    const file = builtin("node:crypto").createHash("sha256").update(`${allocationId}/${task}/${name}`).digest("hex");
    const attempt = <Result>(verb: string, work: () => Result): Result | undefined => {
      try {
        return work();
      } catch (error) {
        if (errnoOf(error) === "ENOENT" && verb !== "keep") return undefined;
        // The parser's message would quote the file.
        const cause = error instanceof SyntaxError ? "its file is damaged" : messageOf(error);
        this.#warn(`cannot ${verb} the ${name} of ${task} in ${allocationId} under ${this.#link}: ${cause}`);
        return undefined;
      }
    };
    return {
      read: () => attempt("read", () => this.#read(file) as T | undefined),
      write: (value) => attempt("keep", () => this.#write(file, value)),
      remove: () => attempt("remove", () => this.#remove(file)),
    };
  }

  #read(file: string): unknown {
    const folder = this.#find();
    return folder && JSON.parse(readFileSync(join(folder, file), "utf8"));
  }

  #write(file: string, value: unknown): void {
    const path = join(this.#find() ?? this.#make(), file);
    writeFileSync(`${path}.new`, JSON.stringify(value), { mode: 0o600 });
    renameSync(`${path}.new`, path);
  }

  #remove(file: string): void {
    const folder = this.#find();
    if (!folder) return;
    for (const name of [file, `${file}.new`]) rmSync(join(folder, name), { force: true });
    if (readdirSync(folder).length > 0) return;
    rmdirSync(folder);
    rmSync(this.#link);
  }

  /** After a reboot anybody may have taken the name. */
  #find(): string | undefined {
    if (!lstatSync(this.#link, { throwIfNoEntry: false })) return undefined;
    const folder = readlinkSync(this.#link);
    const found = lstatSync(folder, { throwIfNoEntry: false });
    return found?.isDirectory() && found.uid === process.geteuid?.() && (found.mode & 0o077) === 0 ? folder : undefined;
  }

  #make(): string {
    mkdirSync(this.#stateDir, { recursive: true, mode: 0o700 });
    rmSync(this.#link, { force: true });
    const folder = mkdtempSync(IN_MEMORY);
    symlinkSync(folder, this.#link);
    return folder;
  }
}
