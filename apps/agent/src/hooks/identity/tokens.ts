import { posix } from "node:path";
import type { Kept } from "../../allocdir/kept-secrets.ts";
import { persevere } from "../../external/persevere.ts";
import { UserError } from "../../model/errors.ts";
import { folderName } from "../../model/task-names.ts";
import { DEFAULT_IDENTITY, type WorkloadIdentity } from "../../model/workload-identity.ts";
import type { FeatureContext } from "../../ports/feature-context.ts";
import type { TaskScope } from "../../ports/hook.ts";
import type { SignedIdentity } from "../../ports/workloads.ts";
import { waitUpTo } from "../../util/waiting.ts";

export interface Token extends SignedIdentity {
  readonly renewAtMs?: number | undefined;
}

const SHORTEST_RENEWAL_MS = 1000;
/** After this, a user is told what the task waits for. */
const PATIENCE_MS = 5000;

/** One task's tokens: signed, written to its files, and kept for the next agent. */
export class Tokens {
  readonly #context: FeatureContext;
  readonly #scope: TaskScope;
  readonly #kept: Kept<[string, Token][]>;
  #byName = new Map<string, Token>();

  constructor(context: FeatureContext, scope: TaskScope, kept: Kept<[string, Token][]>) {
    this.#context = context;
    this.#scope = scope;
    this.#kept = kept;
  }

  get({ Name }: WorkloadIdentity): Token | undefined {
    return this.#byName.get(Name);
  }

  restore(): void {
    this.#byName = new Map(this.#kept.read());
  }

  forget(): void {
    this.#kept.remove();
  }

  /** Before a run. A token that is still good serves, so a task can restart while the servers are away. */
  async provide(identity: WorkloadIdentity, signal: AbortSignal): Promise<void> {
    const { clock } = this.#context;
    const old = this.get(identity);
    const isBefore = (atMs = Number.POSITIVE_INFINITY): boolean => clock.now() < atMs;
    if (old && isBefore(old.renewAtMs)) return this.#deliver(identity, old);
    const enough = new AbortController();
    const renewal = this.renew(identity, AbortSignal.any([signal, enough.signal]), { givesUp: true });
    if (old) {
      await waitUpTo(clock, PATIENCE_MS, renewal);
      if (this.get(identity) === old && isBefore(old.expiresAtMs)) {
        enough.abort();
        signal.throwIfAborted();
        return this.#deliver(identity, old);
      }
    }
    await renewal;
  }

  /** Tries until it works, with an event for each new problem. With `givesUp`, one that cannot pass rejects. */
  async renew(identity: WorkloadIdentity, signal: AbortSignal, { givesUp = false } = {}): Promise<void> {
    const { clock, workloads } = this.#context;
    const onProblem = (problem: string): void => {
      const DisplayMessage = `Identity[${identity.Name}]: waiting for a token: ${problem}`;
      this.#scope.emit({ Type: "Identity", DisplayMessage, Details: {} });
    };
    const attempt = async (): Promise<void> => {
      const cancel = clock.after(PATIENCE_MS, () => onProblem("the request to sign it has had no answer yet"));
      const signed = await workloads.identity(this.#scope, { name: identity.Name }, signal).finally(cancel);
      signal.throwIfAborted();
      // As in Nomad, half-way through its life.
      const nowMs = clock.now();
      const renewAtMs = signed.expiresAtMs && nowMs + Math.max(SHORTEST_RENEWAL_MS, (signed.expiresAtMs - nowMs) / 2);
      await this.#deliver(identity, { ...signed, renewAtMs });
    };
    await persevere(attempt, { clock, signal, onProblem, isFinal: (error) => givesUp && error instanceof UserError });
  }

  async #deliver({ Name, File, Filepath }: WorkloadIdentity, token: Token): Promise<void> {
    const { allocation, task, folder } = this.#scope;
    if (File) {
      const usual = Name === DEFAULT_IDENTITY ? "secrets/nomad_token" : `secrets/nomad_${Name}.jwt`;
      const path = posix.join(folderName(task.Name), Filepath || usual);
      const mode = folder.anyUser ? 0o644 : 0o600;
      await this.#context.folders.write(allocation.ID, folder, [{ path, content: token.jwt, mode }]);
    }
    this.#kept.write([...this.#byName.set(Name, token)]);
  }
}
