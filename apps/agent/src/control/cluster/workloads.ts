import { Registrar } from "../../external/registrar.ts";
import { messageOf } from "../../model/errors.ts";
import type { ServiceInstance } from "../../model/service.ts";
import type { NodeContext } from "../../ports/context.ts";
import type { SetServices } from "../../ports/workloads.ts";
import { Latch } from "../../util/latch.ts";
import { unlessAborted, waitUpTo } from "../../util/waiting.ts";
import type { Ask, ServerConnection } from "./server-connection.ts";

/** How long a write waits for a connection before that counts as a failure. */
const PATIENCE_MS = 10_000;

/** Passes what hooks ask on to the servers, over whichever connection there is. */
export class ClusterWorkloads {
  readonly setServices: SetServices<ServiceInstance>;
  readonly #context: Omit<NodeContext, "runner">;
  readonly #registrar: Registrar<ServiceInstance>;
  readonly #closed = new AbortController();
  #server: ServerConnection | undefined;
  #connected = new Latch<ServerConnection>();

  constructor(context: Omit<NodeContext, "runner">) {
    this.#context = context;
    this.#registrar = new Registrar<ServiceInstance>({
      ...{ store: context.store, table: "services", clock: context.clock },
      warn: (message) => context.log.warn(message),
      catalog: {
        put: (service) =>
          this.#write(`register the service "${service.ServiceName}"`, "Upsert", { Services: [service] }),
        remove: (key) =>
          this.#write(`deregister the service ${key.ID}`, "DeleteByID", key).catch((error: unknown) => {
            if (!messageOf(error).includes("service registration not found")) throw error;
          }),
      },
    });
    this.setServices = this.#registrar.set;
  }

  /** After the restore. */
  start(): void {
    this.#registrar.start();
  }

  /** Once it has given the first list, so that nothing registers again which has been replaced meanwhile. */
  use(server: ServerConnection): void {
    if (server.signal.aborted) return;
    this.#server = server;
    this.#connected.open(server);
    server.signal.addEventListener("abort", () => {
      this.#server = undefined;
      this.#connected = new Latch();
    });
    this.registerAgain();
    this.#registrar.retryNow();
  }

  /** Servers drop the services of a node that they have stopped hearing from. */
  registerAgain(allocationIds?: readonly string[]): void {
    this.#registrar.repair(({ AllocID }) => allocationIds?.includes(AllocID) ?? true);
  }

  /** Waits for a connection. */
  readonly ask: Ask = async (method, args, signal, options) => {
    const server = await unlessAborted(this.#connected.promise, signal);
    return server.call(method, args, undefined, { ...options, signal });
  };

  close(): Promise<void> {
    this.#closed.abort();
    return this.#registrar.close();
  }

  async #write(purpose: string, method: string, args: object): Promise<void> {
    if (!this.#server) await waitUpTo(this.#context.clock, PATIENCE_MS, this.#connected.promise, this.#closed.signal);
    if (!this.#server) throw new Error(`cannot ${purpose}: the node has no connection to Nomad's servers`);
    await this.#server.call(`ServiceRegistration.${method}`, args, PATIENCE_MS).catch((error: unknown) => {
      throw new Error(`cannot ${purpose} with Nomad's servers: ${messageOf(error)}`, { cause: error });
    });
  }
}
