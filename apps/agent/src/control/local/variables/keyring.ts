import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import { Serial } from "@cgwarden/core/util";
import { UserError } from "../../../model/errors.ts";
import type { Change, Store } from "../../../ports/store.ts";
import type { KeyPlace } from "./key-file.ts";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
/** Tells the right key from any other, and nothing about it. */
const KEY_ID = "root-key-id";

/** Encrypts what the store must not show. The key is made when it is first needed, and never replaced unasked. */
export class Keyring {
  readonly #store: Store;
  readonly #place: KeyPlace;
  readonly #turns = new Serial();
  #key: Buffer | undefined;

  constructor(store: Store, place: KeyPlace) {
    this.#store = store;
    this.#place = place;
  }

  /** `name` is bound in, so that one record cannot pass for another. */
  async seal(name: string, text: string): Promise<string> {
    // The file is read each time: what is sealed with a key that is only in memory would be lost with the agent.
    const key = await this.#turns.run(() => this.#load());
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(name));
    return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString("base64");
  }

  async unseal(name: string, sealed: string): Promise<string> {
    const key = this.#key ?? (await this.#turns.run(() => this.#key ?? this.#load()));
    return decrypt(key, name, sealed);
  }

  /** Rejects unless the key file opens each of `records`, which come from a backup. It changes nothing. */
  async requireOpens(records: ReadonlyMap<string, string>): Promise<void> {
    if (records.size === 0) return;
    const key = await this.#place.read();
    const id = this.#store.get("meta", KEY_ID);
    const advice = `Copy the key file of the agent that made the backup to ${this.#place.name}`;
    if (!key) throw new UserError(`The backup's variables are encrypted, and there is no key file. ${advice}`);
    try {
      for (const [name, sealed] of records) decrypt(key, name, sealed);
    } catch (error) {
      throw new UserError(`The backup's variables were encrypted with another key. ${advice}`, { cause: error });
    }
    if (id && id !== idOf(key))
      throw new UserError("This agent has used another key than the backup's. Run `cgwarden var reset-key` first");
  }

  /** Binds the store to the key file. */
  async adopt(): Promise<void> {
    await this.#turns.run(() => this.#load());
  }

  /** Forgets a key that is lost, in one write with the removal of what it sealed. */
  forget(removals: readonly Change[]): Promise<void> {
    return this.#turns.run(async () => {
      const key = await this.#place.read();
      if (key && idOf(key) === this.#store.get("meta", KEY_ID))
        throw new UserError(`The key file ${this.#place.name} is the right one, so there is nothing to reset`);
      await this.#store.write([...removals, { table: "meta", key: KEY_ID, value: undefined }]);
      this.#key = undefined;
    });
  }

  async #load(): Promise<Buffer> {
    const id = this.#store.get("meta", KEY_ID);
    const key = (await this.#place.read()) ?? (id ? undefined : await this.#place.create());
    if (!key || (id && id !== idOf(key))) {
      throw new Error(
        `the key file ${this.#place.name} ${key ? "is not the one that this store was encrypted with" : "is missing"}, ` +
          "so variables cannot be read or written, nor identities signed. Nothing has been changed. Restore the file " +
          "from a backup; if it is lost for good, see `cgwarden var reset-key --help`",
      );
    }
    if (!id) await this.#store.write([{ table: "meta", key: KEY_ID, value: idOf(key) }]);
    this.#key = key;
    return key;
  }
}

function idOf(key: Buffer): string {
  return createHmac("sha256", key).update(KEY_ID).digest("hex").slice(0, 32);
}

function decrypt(key: Buffer, name: string, sealed: string): string {
  const bytes = Buffer.from(sealed, "base64");
  const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
  decipher.setAAD(Buffer.from(name)).setAuthTag(bytes.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
}
