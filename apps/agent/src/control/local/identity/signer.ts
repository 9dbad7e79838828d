import { createPrivateKey, generateKeyPair, type KeyObject, randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { Serial } from "@cgwarden/core/util";
import type { JWK, JWTPayload } from "jose";
import type { Store } from "../../../ports/store.ts";
import type { Keyring } from "../variables/keyring.ts";

interface Stored {
  readonly publicKey: JWK & { readonly kid: string };
  readonly sealedPrivateKey: string;
}

const KEY = "signing-key";
const ALGORITHM = "RS256";

/** The node's RSA key. Its public half is stored in the clear, so tokens stay valid while the key file is away. */
export class Signer {
  readonly #store: Store;
  readonly #keyring: Keyring;
  readonly #turns = new Serial();
  #opened: { readonly kid: string; readonly key: KeyObject } | undefined;

  constructor(store: Store, keyring: Keyring) {
    this.#store = store;
    this.#keyring = keyring;
  }

  async publicKey(): Promise<JWK> {
    return (await this.#turns.run(() => this.#stored ?? this.#create())).publicKey;
  }

  async sign(claims: JWTPayload): Promise<string> {
    const { SignJWT } = await import("jose/jwt/sign");
    const { kid, key } = await this.#turns.run(async () => (this.#opened ??= await this.#open()));
    return new SignJWT(claims).setProtectedHeader({ alg: ALGORITHM, kid, typ: "JWT" }).sign(key);
  }

  /** The claims of a token that this node signed, and that has not expired. */
  async verify(token: string, wallMs: number): Promise<JWTPayload | undefined> {
    const { jwtVerify } = await import("jose/jwt/verify");
    const key = this.#stored?.publicKey;
    // Nomad allows a minute too.
    const options = { algorithms: [ALGORITHM], currentDate: new Date(wallMs), clockTolerance: 60 };
    return key && (await jwtVerify(token, key, options).catch(() => undefined))?.payload;
  }

  /** Goes with the root key that sealed it. */
  reset(): Promise<void> {
    return this.#turns.run(async () => {
      await this.#keyring.forget([{ table: "meta", key: KEY, value: undefined }]);
      this.#opened = undefined;
    });
  }

  get #stored(): Stored | undefined {
    return this.#store.get("meta", KEY) as Stored | undefined;
  }

  async #open(): Promise<{ kid: string; key: KeyObject }> {
    const { publicKey, sealedPrivateKey } = this.#stored ?? (await this.#create());
    return { kid: publicKey.kid, key: createPrivateKey(await this.#keyring.unseal(KEY, sealedPrivateKey)) };
  }

  async #create(): Promise<Stored> {
    // Anyone may ask for the public key, so a missing key file must fail before the costly part.
    await this.#keyring.adopt();
    const { publicKey, privateKey } = await promisify(generateKeyPair)("rsa", { modulusLength: 2048 });
    const value: Stored = {
      publicKey: { use: "sig", kid: randomUUID(), alg: ALGORITHM, ...(publicKey.export({ format: "jwk" }) as JWK) },
      sealedPrivateKey: await this.#keyring.seal(KEY, `${privateKey.export({ format: "pem", type: "pkcs8" })}`),
    };
    await this.#store.write([{ table: "meta", key: KEY, value }]);
    return value;
  }
}
