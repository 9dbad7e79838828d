import { vaultAddress } from "../config/vault-settings.ts";
import { type Attributes, ProviderWatch, type WatchContext } from "./provider-watch.ts";

/** Looks for Vault, if the config enables it. */
export function watchVault(context: WatchContext): Pick<ProviderWatch, "problem" | "close"> & {
  start(onChange: (attributes: Attributes) => void): Promise<void>;
} {
  const { vault } = context.config;
  const watch = new ProviderWatch("Vault", context);
  async function read(signal: AbortSignal): Promise<Attributes> {
    const { readVaultAttributes } = await import("../external/vault/attributes.ts");
    return readVaultAttributes(vault, signal);
  }
  return {
    get problem() {
      return vault.enabled ? watch.problem : "the agent's config does not enable it";
    },
    async start(onChange) {
      if (vault.enabled) await watch.start({ address: vaultAddress(vault), trustsStore: true, read, onChange });
    },
    close: () => watch.close(),
  };
}
