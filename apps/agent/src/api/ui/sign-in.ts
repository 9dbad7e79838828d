import { object, string } from "valibot";
import { AccessError } from "../../model/access-error.ts";
import type { Call } from "../route.ts";

const Exchange = object({ OneTimeSecretID: string() });

export function issue(call: Call): object {
  call.setHeader("X-Nomad-Index", String(call.agent.state.index()));
  return { OneTimeToken: call.agent.oneTimeTokens.issue() };
}

export async function exchange(call: Call): Promise<object> {
  const SecretID = call.agent.oneTimeTokens.redeem((await call.body(Exchange)).OneTimeSecretID);
  if (!SecretID) throw new AccessError(403, "Permission denied: the one-time token is used, or over a minute old");
  call.setHeader("Cache-Control", "no-store");
  return { Token: { SecretID, Type: "management" } };
}
