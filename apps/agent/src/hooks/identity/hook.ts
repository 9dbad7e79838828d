import { join } from "node:path";
import { sleep } from "@cgwarden/core";
import { applyChangeModes } from "../../access/change-mode.ts";
import { KeptSecrets } from "../../allocdir/kept-secrets.ts";
import { messageOf } from "../../model/errors.ts";
import { folderName } from "../../model/task-names.ts";
import { underEnvBlock } from "../../model/under-env-block.ts";
import { DEFAULT_IDENTITY, identitiesOf, isNoticed, type WorkloadIdentity } from "../../model/workload-identity.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { Additions, Hook, TaskScope } from "../../ports/hook.ts";
import { openSocket, SOCKET_NAME } from "./socket.ts";
import { Tokens } from "./tokens.ts";

export function identityHooks(context: FeatureContext): (scope: TaskScope) => Hook {
  const secrets = new KeptSecrets(context);
  return (scope) => new IdentityHook(context, scope, new Tokens(context, scope, secrets.of(scope, "identities")));
}

class IdentityHook implements Hook {
  readonly #context: FeatureContext;
  readonly #scope: TaskScope;
  readonly #tokens: Tokens;
  readonly #identities: readonly WorkloadIdentity[];
  #closeSocket: (() => Promise<void>) | undefined;

  constructor(context: FeatureContext, scope: TaskScope, tokens: Tokens) {
    this.#context = context;
    this.#scope = scope;
    this.#tokens = tokens;
    this.#identities = identitiesOf(scope.task).filter(isNoticed);
  }

  async prestart(earlier: Additions, signal: AbortSignal): Promise<Additions> {
    for (const identity of this.#identities) await this.#tokens.provide(identity, signal);
    await this.#listen();
    return this.#additions(earlier);
  }

  async restore(earlier: Additions): Promise<Additions> {
    this.#tokens.restore();
    await this.#listen().catch((error: unknown) => this.#context.warn(messageOf(error)));
    return this.#additions(earlier);
  }

  running(signal: AbortSignal): void {
    for (const identity of this.#identities.filter(({ TTL }) => TTL)) {
      this.#keepFresh(identity, signal).catch(
        (error: unknown) => signal.aborted || this.#context.warn(messageOf(error)),
      );
    }
  }

  detach(): void {
    void this.#hangUp();
  }

  async stop(): Promise<void> {
    await this.#hangUp();
    this.#tokens.forget();
  }

  async #keepFresh(identity: WorkloadIdentity, signal: AbortSignal): Promise<void> {
    const { clock } = this.#context;
    const source = `Identity[${identity.Name}]`;
    while (!signal.aborted) {
      const token = this.#tokens.get(identity);
      if (token && token.renewAtMs === undefined) return;
      await sleep(clock, Math.max(0, (token?.renewAtMs ?? 0) - clock.now()), signal);
      signal.throwIfAborted();
      await this.#tokens.renew(identity, signal);
      await applyChangeModes(this.#scope, clock, [identity], { source, message: `${source}: new token acquired` });
    }
  }

  async #listen(): Promise<void> {
    await this.#hangUp();
    this.#closeSocket = await openSocket(this.#context, join(this.#scope.directory, folderName(this.#scope.task.Name)));
  }

  async #hangUp(): Promise<void> {
    const close = this.#closeSocket;
    this.#closeSocket = undefined;
    await close?.();
  }

  #additions(earlier: Additions): Additions {
    const env = new Map<string, string>();
    for (const identity of this.#identities.filter(({ Env }) => Env)) {
      const jwt = this.#tokens.get(identity)?.jwt;
      if (!jwt) continue;
      this.#scope.conceal(jwt);
      env.set(
        identity.Name === DEFAULT_IDENTITY ? "NOMAD_TOKEN" : `NOMAD_TOKEN_${identity.Name.replaceAll("-", "_")}`,
        jwt,
      );
    }
    if (env.size === 0) return {};
    const secrets = this.#scope.variables(earlier, "task")("NOMAD_SECRETS_DIR");
    env.set("NOMAD_UNIX_ADDR", `unix://${secrets}/${SOCKET_NAME}`);
    return underEnvBlock(env, this.#scope.task);
  }
}
