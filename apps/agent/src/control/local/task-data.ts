import { join } from "node:path";
import { AccessError } from "../../model/access-error.ts";
import { isTerminal } from "../../model/allocation.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { NodeRunner } from "../../ports/node-runner.ts";
import type { TokenView } from "../../ports/variables.ts";
import type { IdentityRequest, SignedIdentity, Workload } from "../../ports/workloads.ts";
import type { LocalCatalog } from "./catalog.ts";
import { claimsOf } from "./identity/claims.ts";
import { Signer } from "./identity/signer.ts";
import { keyFile, keyInMemory } from "./variables/key-file.ts";
import { Keyring } from "./variables/keyring.ts";
import { LocalVariables } from "./variables/local-variables.ts";
import { workloadView } from "./workload-view.ts";

const KEY_FILE = "root.key";

/** Variables and identities, and the keys behind them. */
export class TaskData {
  readonly variables: LocalVariables;
  readonly signer: Signer;
  readonly #context: Omit<NodeContext, "runner">;
  readonly #catalog: LocalCatalog;

  constructor(context: Omit<NodeContext, "runner">, catalog: LocalCatalog, isInMemory: boolean) {
    const { config, dataDir, store, clock } = context;
    const path = join(config.client.stateDir ?? join(dataDir, "client"), KEY_FILE);
    const keyring = new Keyring(store, isInMemory ? keyInMemory() : keyFile(path));
    this.variables = new LocalVariables(store, keyring, clock);
    this.signer = new Signer(store, keyring);
    this.#context = context;
    this.#catalog = catalog;
  }

  viewOf(workload: Workload): TokenView {
    return workloadView(workload, this.variables, this.#catalog, this.#context.config.client.variableGrants);
  }

  /** As in Nomad, a token ends with its allocation. */
  async viewOfToken(token: string, runner: NodeRunner): Promise<TokenView> {
    const { clock } = this.#context;
    const claims = await this.signer.verify(token, clock.wallTime(clock.now()));
    const running = claims && runner.get(`${claims.nomad_allocation_id}`);
    if (!running || isTerminal(running.state.ClientStatus))
      throw new AccessError(403, "Permission denied: the token is not the identity of a live task of this agent");
    return this.viewOf({ allocation: running.allocation, task: { Name: `${claims.nomad_task}` } });
  }

  async sign(workload: Workload, request: IdentityRequest): Promise<SignedIdentity> {
    const { node, clock, config } = this.#context;
    const issuing = { node, issuer: config.oidcIssuer };
    // The first call makes the key, which must not use up the token's time.
    await this.signer.publicKey();
    const nowMs = clock.now();
    const wallMs = clock.wallTime(nowMs);
    const claims = claimsOf(workload, request, issuing, wallMs);
    return { jwt: await this.signer.sign(claims), expiresAtMs: claims.exp && nowMs + claims.exp * 1000 - wallMs };
  }

  resetKey(): Promise<void> {
    return this.variables.whileEmpty(() => this.signer.reset());
  }
}
