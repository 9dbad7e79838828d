import type { Job } from "@cgwarden/jobspec";
import { buildVault, defaultVaultConfig, type VaultConfig } from "../../config/vault-settings.ts";
import { messageOf, UserError } from "../../model/errors.ts";

const PATIENCE_MS = 10_000;

/** The Vault that the environment names, for a job that has a use for one. */
export async function vaultFor(job: Job): Promise<VaultConfig> {
  if (!job.TaskGroups.some(({ Tasks }) => Tasks.some(({ Vault }) => Vault))) return defaultVaultConfig;
  const { VAULT_ADDR, VAULT_TOKEN } = process.env;
  if (!VAULT_ADDR || !VAULT_TOKEN?.trim()) {
    throw new UserError(
      "cannot run a job with a vault block: set VAULT_ADDR and VAULT_TOKEN. Its tasks get that token, as Vault " +
        "cannot check an identity that `run` has signed",
    );
  }
  const config = { ...buildVault({}, process.env), enabled: true, callerToken: VAULT_TOKEN.trim() };
  const { readVaultAttributes } = await import("../../external/vault/attributes.ts");
  await readVaultAttributes(config, AbortSignal.timeout(PATIENCE_MS)).catch((error: unknown) => {
    throw new UserError(`${messageOf(error)}. Check VAULT_ADDR`, { cause: error });
  });
  return config;
}
