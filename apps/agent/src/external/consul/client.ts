import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { type ConsulConfig, consulAddress } from "../../config/consul-settings.ts";
import { messageOf } from "../../model/errors.ts";
import type { Indexed } from "../../ports/workloads.ts";
import { exchange } from "../http-exchange.ts";
import { ServerError } from "../server-error.ts";

export interface ConsulRequest {
  /** What it is for, to follow "cannot" in an error. */
  readonly purpose: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly body?: object;
  /** In place of the agent's. */
  readonly token?: string | undefined;
  /** For a blocking query: it waits up to `waitMs` for the index to pass `afterIndex`. */
  readonly blocking?: { readonly afterIndex: number; readonly waitMs: number };
  /** A 404 is then an answer with no value. */
  readonly mayBeAbsent?: boolean;
  readonly signal?: AbortSignal;
}

export class ConsulError extends ServerError {
  override readonly name: string = "ConsulError";
}

const SHOWN_OF_REFUSAL = 300;

/** Speaks to a Consul agent. Files are read for each request, so that a token or a certificate can be renewed. */
export class ConsulClient {
  readonly address: string;
  readonly #config: ConsulConfig;

  constructor(config: ConsulConfig) {
    this.address = consulAddress(config);
    this.#config = config;
  }

  /** `path` is under `/v1`, with its parts escaped. */
  async call<Reply>(method: "GET" | "PUT", path: string, request: ConsulRequest): Promise<Indexed<Reply>> {
    const failed = `cannot ${request.purpose}: Consul at ${this.address}`;
    let reply: IncomingMessage;
    let text: string;
    try {
      [reply, text] = await this.#exchange(method, path, request);
    } catch (error) {
      request.signal?.throwIfAborted();
      throw new ConsulError(`${failed} does not answer (${messageOf(error)})`, undefined, { cause: error });
    }
    const { statusCode: status, headers } = reply;
    const index = Number(headers["x-consul-index"] ?? 0);
    if (status === 404 && request.mayBeAbsent) return { value: undefined as Reply, index };
    if (status !== 200) {
      const advice = status === 403 ? ". Check consul.token, and what its policy allows" : "";
      throw new ConsulError(`${failed} answered ${status}: ${text.trim().slice(0, SHOWN_OF_REFUSAL)}${advice}`, status);
    }
    try {
      return { value: text === "" ? undefined : JSON.parse(text), index };
    } catch (error) {
      throw new ConsulError(`${failed} answered with something other than JSON`, status, { cause: error });
    }
  }

  #exchange(method: string, path: string, request: ConsulRequest): Promise<[IncomingMessage, string]> {
    const { query, body, blocking, signal } = request;
    const { ssl, verifySsl, auth, tokenFile, timeoutMs } = this.#config;
    const token = request.token || this.#config.token || (tokenFile && readFileSync(tokenFile, "utf8").trim());
    const waiting = blocking && { index: `${blocking.afterIndex}`, wait: `${blocking.waitMs}ms` };
    const given = Object.entries({ ...query, ...waiting }).filter((pair): pair is [string, string] => !!pair[1]);
    // Consul adds up to a sixteenth to a wait.
    const limitMs = timeoutMs + (blocking?.waitMs ?? 0) * (17 / 16);
    return exchange({
      ...{ method, body, signal, limitMs, address: this.address },
      tls: ssl ? { ...this.#config, verify: verifySsl } : undefined,
      auth: auth && (auth.includes(":") ? auth : `${auth}:`),
      path: `/v1/${path}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}`,
      headers: token ? { "X-Consul-Token": token } : {},
    });
  }
}
