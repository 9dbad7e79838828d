import { applyChangeModes } from "../../access/change-mode.ts";
import { KeptSecrets } from "../../allocdir/kept-secrets.ts";
import { VaultClient } from "../../external/vault/client.ts";
import { folderName } from "../../model/task-names.ts";
import { underEnvBlock } from "../../model/under-env-block.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { Additions, Hook, TaskScope } from "../../ports/hook.ts";
import { logIn, type VaultBlock } from "./log-in.ts";
import { type Held, TaskSession } from "./session.ts";
import { type Login, TaskToken } from "./token.ts";

interface Remembered {
  readonly login: Login | undefined;
  /** The token that the task was started with, or was last told of. */
  readonly known: string | undefined;
  readonly issued: readonly (readonly [string, Held])[];
}

const NEW_TOKEN = { source: "Vault", message: "Vault: new Vault token acquired" };

/** Gives a task a token for as long as it lives. As in Nomad, a stop leaves the token to expire. */
export function createVaultHook(context: FeatureContext, scope: TaskScope): Hook {
  const { config, clock, folders } = context;
  const block = scope.task.Vault as VaultBlock;
  const client = new VaultClient(config.vault, block.Namespace);
  const kept = new KeptSecrets(context).of<Remembered>(scope, "Vault token");
  const say = (DisplayMessage: string): void => scope.emit({ Type: "Vault", DisplayMessage, Details: {} });
  const store = (): void => kept.write({ login: token.login, known, issued: session.issued });
  let known: string | undefined;
  let renewals: { readonly over: AbortController; readonly ended: Promise<void> } | undefined;

  const token: TaskToken = new TaskToken({
    clock,
    client,
    async logIn(signal) {
      const granted = await logIn(context, scope, client, signal);
      scope.conceal(granted.token);
      await writeFile(granted.token);
      return granted;
    },
    onChange() {
      store();
      session.tokenChanged();
      announce();
    },
    onProblem: (message) => say(`Vault: ${message}. Trying again`),
  });
  const session: TaskSession = new TaskSession({
    ...{ client, clock, token, store },
    defaultLeaseMs: config.vault.defaultLeaseMs,
    conceal: (value) => scope.conceal(value),
  });

  async function writeFile(content: string): Promise<void> {
    // Nomad's mode: the user of an image must be able to read it, and the folder keeps others out.
    const file = { path: `${folderName(scope.task.Name)}/secrets/vault_token`, content, mode: 0o644 };
    if (!block.DisableFile) await folders.write(scope.allocation.ID, scope.folder, [file]);
  }

  function announce(): void {
    if (!token.login || token.login.token === known || scope.runningSinceMs() === undefined) return;
    known = token.login.token;
    void applyChangeModes(scope, clock, [{ ...block, ChangeMode: block.ChangeMode || "restart" }], NEW_TOKEN);
    store();
  }

  /** From `prestart` to `stop`, as templates wait and watch between runs too. */
  function startRenewals(): void {
    if (renewals) return;
    const over = new AbortController();
    // It rejects only to end.
    renewals = { over, ended: token.keepAlive(over.signal).catch(() => {}) };
  }

  async function endRenewals(): Promise<void> {
    renewals?.over.abort();
    await renewals?.ended;
    renewals = undefined;
  }

  function additions(): Additions {
    const given = new Map<string, string>();
    if (block.Env !== false && token.login) given.set("VAULT_TOKEN", token.login.token);
    if (block.Env !== false && client.namespace) given.set("VAULT_NAMESPACE", client.namespace);
    return { ...underEnvBlock(given, scope.task), vault: session };
  }

  return {
    async prestart(_earlier, signal) {
      await endRenewals();
      if (block.Policies?.length && !token.login)
        say("Vault: as in Nomad, the block's policies have no effect. The token has those of its role");
      known = (await token.obtain(signal)).token;
      await writeFile(known);
      store();
      signal.throwIfAborted();
      startRenewals();
      return additions();
    },
    async restore() {
      const found = kept.read();
      token.login = found?.login;
      known = found?.known;
      scope.conceal([token.login?.token, known]);
      session.restore(found?.issued ?? []);
      return additions();
    },
    running() {
      startRenewals();
      announce();
    },
    detach: () => renewals?.over.abort(),
    async stop() {
      await endRenewals();
      kept.remove();
    },
  };
}
