import { isRefusal, type VaultClient, VaultError } from "../../external/vault/client.ts";
import { messageOf, UserError } from "../../model/errors.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { TaskScope } from "../../ports/hook.ts";
import type { Granted } from "./token.ts";

/** A task's `vault` block. */
export interface VaultBlock {
  readonly Policies?: readonly string[] | null;
  readonly Role?: string;
  readonly Namespace?: string | null;
  readonly Env?: boolean | null;
  readonly DisableFile?: boolean | null;
  readonly ChangeMode?: string | null;
  readonly ChangeSignal?: string | null;
  readonly AllowTokenExpiration?: boolean | null;
}

const IDENTITY = "vault_default";

/** Trades the task's workload identity for a token. */
export async function logIn(
  { config, workloads }: FeatureContext,
  scope: TaskScope,
  client: VaultClient,
  signal: AbortSignal,
): Promise<Granted> {
  const { enabled, callerToken, jwtAuthBackendPath, defaultIdentity: implicit } = config.vault;
  if (!enabled) throw new UserError("cannot log in to Vault: the agent's config has no vault { enabled = true }");
  if (callerToken) return { token: callerToken, seconds: 0, isRenewed: false };
  const block = scope.task.Vault as VaultBlock;
  const role = block.Role || config.vault.role || "";
  const { jwt } = await workloads.identity(scope, { name: IDENTITY, implicit }, signal);
  scope.conceal(jwt);
  const purpose = `log in with ${role ? `the role ${JSON.stringify(role)}` : "the default role"} of auth/${jwtAuthBackendPath}`;
  const { reply } = await client
    .call("PUT", `auth/${jwtAuthBackendPath}/login`, { purpose, body: { role, jwt }, signal })
    .catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      const advice =
        "Check that the auth method exists and trusts the signer's keys, and the role's audience and claims";
      throw new UserError(`${messageOf(error)}. ${advice}`, { cause: error });
    });
  if (!reply?.auth?.client_token) throw new VaultError(`cannot ${purpose}: Vault at ${client.address} gave no token`);
  const { client_token: token, lease_duration: seconds, renewable } = reply.auth;
  return { token, seconds, isRenewed: renewable && !block.AllowTokenExpiration };
}
