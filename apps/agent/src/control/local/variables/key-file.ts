import { randomBytes } from "node:crypto";
import { link, readFile, rm, writeFile } from "node:fs/promises";
import { errnoOf } from "@cgwarden/core/util";
import { messageOf } from "../../../model/errors.ts";
import { flushFolder } from "../../../store/log-file.ts";

const KEY_BYTES = 32;

/** Where the root key is kept. */
export interface KeyPlace {
  readonly name: string;
  read(): Promise<Buffer | undefined>;
  /** Never over one that is there. */
  create(): Promise<Buffer>;
}

/** One line of hex, so that it can be kept in a password manager and pasted back. */
export function keyFile(path: string): KeyPlace {
  return {
    name: path,
    async read() {
      const text = await readFile(path, "utf8").catch((error: unknown) => {
        if (errnoOf(error) === "ENOENT") return undefined;
        throw new Error(`cannot read the key file ${path}: ${messageOf(error)}`, { cause: error });
      });
      if (text === undefined) return undefined;
      if (/^[\da-f]{64}$/i.test(text.trim())) return Buffer.from(text.trim(), "hex");
      throw new Error(`the key file ${path} is damaged: it must hold 64 hex digits. Restore it from a backup`);
    },
    async create() {
      const key = randomBytes(KEY_BYTES);
      const draft = `${path}.new`;
      try {
        await rm(draft, { force: true });
        await writeFile(draft, `${key.toString("hex")}\n`, { mode: 0o600, flag: "wx", flush: true });
        await link(draft, path).finally(() => rm(draft));
        await flushFolder(path);
      } catch (error) {
        throw new Error(`cannot make the key file ${path}: ${messageOf(error)}`, { cause: error });
      }
      return key;
    },
  };
}

/** For a store that is in memory too. */
export function keyInMemory(): KeyPlace {
  const key = randomBytes(KEY_BYTES);
  return { name: "in memory", read: async () => key, create: async () => key };
}
