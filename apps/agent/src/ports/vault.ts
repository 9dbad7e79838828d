/** A task's login to Vault. */
export interface VaultSession {
  /** The present one. */
  token(): string;
}
