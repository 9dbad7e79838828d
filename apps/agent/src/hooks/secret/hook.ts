import { interpolate } from "@cgwarden/jobspec";
import { KeptSecrets } from "../../allocdir/kept-secrets.ts";
import { persevere } from "../../external/persevere.ts";
import { AccessError } from "../../model/access-error.ts";
import { messageOf, UserError } from "../../model/errors.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { Additions, Hook, TaskScope } from "../../ports/hook.ts";
import { fromNomad, fromVault, type Items, type SecretBlock } from "./providers.ts";

/** Reads a task's `secret` blocks. As in Nomad it does so once, and the task's later runs get the same values. */
export function createSecretHook(context: FeatureContext, scope: TaskScope, blocks: readonly SecretBlock[]): Hook {
  const kept = new KeptSecrets(context).of<Items>(scope, "secrets");
  let values: Items | undefined;

  async function read(block: SecretBlock, { vault }: Additions, signal: AbortSignal): Promise<Items> {
    const name = JSON.stringify(block.Name);
    let told: string | undefined;
    const onProblem = (problem: string): void => {
      if (problem !== told)
        scope.emit({ Type: "Secret", DisplayMessage: `Missing: secret ${name}: ${problem}`, Details: {} });
      told = problem;
    };
    const fetch = (): Promise<Items> =>
      block.Provider === "vault"
        ? fromVault(vault, block, signal)
        : fromNomad(context.workloads, block, { workload: scope, signal }, onProblem);
    try {
      return await persevere(fetch, { clock: context.clock, signal, isFinal, onProblem });
    } catch (error) {
      signal.throwIfAborted();
      throw new UserError(`cannot read the secret ${name}: ${messageOf(error)}`, { cause: error });
    }
  }

  function additions(): Additions {
    scope.conceal(values);
    return { secrets: new Map(Object.entries(values ?? {})) };
  }

  return {
    async prestart(earlier, signal) {
      if (values) return additions();
      const found: Record<string, string> = {};
      for (const block of blocks) {
        const Path = interpolate(block.Path, scope.variables(earlier, "task"));
        for (const [key, value] of Object.entries(await read({ ...block, Path }, earlier, signal)))
          found[`secret.${block.Name}.${key}`] = value;
      }
      values = found;
      kept.write(values);
      return additions();
    },
    async restore() {
      values = kept.read();
      return additions();
    },
    stop: async () => kept.remove(),
  };
}

function isFinal(error: unknown): boolean {
  return error instanceof AccessError ? error.status === 403 : error instanceof UserError;
}
