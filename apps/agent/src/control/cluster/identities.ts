import type { Allocation } from "../../model/allocation.ts";
import { UserError } from "../../model/errors.ts";
import { DEFAULT_IDENTITY } from "../../model/workload-identity.ts";
import type { SigningKeys } from "../../ports/variables.ts";
import type { IdentityRequest, SignedIdentity, Workload } from "../../ports/workloads.ts";
import { builtin } from "../../util/builtin.ts";
import type { NodeClock } from "../../util/steady-clock.ts";
import type { Ask } from "./server-connection.ts";

type ByTask = Readonly<Record<string, string>>;

/** The identities that the servers sign. */
export class ServerIdentities {
  readonly #ask: Ask;
  readonly #clock: NodeClock;
  readonly #defaults = new WeakMap<Allocation, ByTask>();

  constructor(ask: Ask, clock: NodeClock) {
    this.#ask = ask;
    this.#clock = clock;
  }

  /** It comes with the allocation, but is kept out of the store, so it is fetched when it is wanted. */
  async ownToken({ allocation, task }: Workload, signal: AbortSignal): Promise<string> {
    if (!this.#defaults.has(allocation)) {
      type Reply = { Allocs?: { SignedIdentities?: ByTask | null }[] | null };
      const { Allocs } = await this.#ask<Reply>("Alloc.GetAllocs", { AllocIDs: [allocation.ID] }, signal);
      const signed = Allocs?.[0]?.SignedIdentities;
      if (signed) this.#defaults.set(allocation, signed);
    }
    const token = this.#defaults.get(allocation)?.[task.Name];
    if (token) return token;
    throw new UserError(`Nomad's servers have no identity for the task "${task.Name}" of ${allocation.ID}`);
  }

  async sign(workload: Workload, { name }: IdentityRequest, signal: AbortSignal): Promise<SignedIdentity> {
    if (name === DEFAULT_IDENTITY) return { jwt: await this.ownToken(workload, signal) };
    type Reply = { SignedIdentities?: { JWT: string }[] | null; Rejections?: { Reason: string }[] | null };
    const Identities = [
      { AllocID: workload.allocation.ID, IdentityName: name, WorkloadIdentifier: workload.task.Name },
    ];
    const reply = await this.#ask<Reply>("Alloc.SignIdentities", { Identities }, signal);
    const jwt = reply.SignedIdentities?.[0]?.JWT;
    if (!jwt) {
      throw new UserError(
        `Nomad's servers will not sign the identity "${name}": ${reply.Rejections?.[0]?.Reason}. ` +
          "The task needs an identity block of that name, or the servers a default one",
      );
    }
    // By its lifetime, since the servers' clock need not agree with this one.
    const { exp, iat = 0 } = (await import("jose/jwt/decode")).decodeJwt(jwt);
    return { jwt, expiresAtMs: exp && this.#clock.now() + (exp - iat) * 1000 };
  }
}

export function serverKeys(ask: Ask): SigningKeys {
  return {
    async publicKeys(signal) {
      type Reply = { PublicKeys?: { KeyID: string; PublicKey: Uint8Array; Algorithm: string; Use: string }[] | null };
      const { PublicKeys } = await ask<Reply>("Keyring.ListPublic", { AllowStale: true }, signal, {
        byteFields: ["PublicKey"],
      });
      return (PublicKeys ?? []).map(({ KeyID: kid, PublicKey, Algorithm: alg, Use: use }) => {
        const key = Buffer.from(PublicKey);
        if (alg === "EdDSA") return { use, kid, alg, kty: "OKP", crv: "Ed25519", x: key.toString("base64url") };
        const rsa = builtin("node:crypto").createPublicKey({ key, format: "der", type: "pkcs1" });
        return { use, kid, alg, ...rsa.export({ format: "jwk" }) };
      });
    },
    async issuer(signal) {
      type Reply = { OIDCDiscovery?: { Issuer?: string } | null };
      const { OIDCDiscovery } = await ask<Reply>("Keyring.GetConfig", { AllowStale: true }, signal);
      return OIDCDiscovery?.Issuer;
    },
  };
}
