import { AccessError } from "../../model/access-error.ts";
import type { SigningKeys } from "../../ports/variables.ts";
import type { Call, Request } from "../route.ts";
import { JWKS_PATH } from "../tables/variables.ts";
import { askTheServers } from "./lookup.ts";

interface KeyCall extends Request {
  readonly agent: { readonly signingKeys: SigningKeys };
}

export function resetKey(call: Call): Promise<void> {
  return call.agent.variables?.resetKey() ?? askTheServers(call);
}

export async function keySet({ agent, signal }: KeyCall): Promise<object> {
  return { keys: await agent.signingKeys.publicKeys(signal) };
}

export async function discovery({ agent, signal }: KeyCall): Promise<object> {
  const issuer = await agent.signingKeys.issuer(signal);
  if (!issuer) throw new AccessError(404, "OIDC Discovery endpoint disabled: server.oidc_issuer is not set");
  return {
    issuer,
    jwks_uri: issuer.replace(/\/+$/, "") + JWKS_PATH,
    id_token_signing_alg_values_supported: ["RS256", "EdDSA"],
    response_types_supported: ["code"],
    subject_types_supported: ["public"],
  };
}
