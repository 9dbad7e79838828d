export type VaultConfig = Readonly<Record<never, never>>;

export const defaultVaultConfig: VaultConfig = {};

export const VAULT_READERS = {} as const;

export const VAULT_IGNORED: readonly string[] = ["vault"];

type VaultSettings = { [P in keyof typeof VAULT_READERS]?: ReturnType<(typeof VAULT_READERS)[P]> };

export function buildVault(_settings: VaultSettings): VaultConfig {
  return defaultVaultConfig;
}
