import { once } from "node:events";
import type { ClientRequest, IncomingMessage } from "node:http";
import { type Duplex, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { errnoOf } from "@cgwarden/core/util";
import type { EngineConfig } from "../../../config/engine-config.ts";
import { messageOf, PassingError } from "../../../model/errors.ts";
import { formatDuration } from "../../../model/units.ts";
import { unlessAborted } from "../../../util/waiting.ts";
import type { EngineName } from "../config/container-config.ts";
import { findEndpoint } from "./endpoint.ts";
import { openRequest } from "./transport.ts";

/** The newest API whose changes have been read. An older engine is spoken to in its own. */
const NEWEST_MINOR = 47;
const CALL_TIMEOUT_MS = 120_000;
const HINTS: Readonly<Record<string, string>> = {
  EACCES: "run as root, or as a user who may use that socket",
  ECONNRESET: "it has stopped, or is restarting",
};

export interface Call {
  /** Completes "cannot ...". */
  readonly what: string;
  readonly query?: Readonly<Record<string, string | number | undefined>>;
  readonly body?: object;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal | undefined;
  /** For the whole exchange. */
  readonly timeoutMs?: number;
}

/** The engine said no. */
export class EngineRefusal extends Error {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

/** The engine did not answer, so what it did is unknown. */
export class EngineAway extends PassingError {}

export function isMissing(error: unknown): boolean {
  return error instanceof EngineRefusal && error.status === 404;
}

export interface Dialect {
  /** Of the API that is spoken, as in 1.41. */
  readonly minor: number;
  /** Whatever the driver's name: its socket can stand in for Docker's. */
  readonly isPodman: boolean;
}

/** A client of the Engine API. A path that begins with `/libpod` is Podman's own. */
export class Engine {
  readonly name: EngineName;
  readonly endpoint: string;
  readonly #tls: EngineConfig["tls"];
  readonly #closed: AbortSignal | undefined;
  #dialect: Promise<Dialect> | undefined;

  /** `closed` ends every exchange. */
  constructor(name: EngineName, config: Pick<EngineConfig, "endpoint" | "tls">, closed?: AbortSignal) {
    this.name = name;
    this.endpoint = findEndpoint(name, config);
    this.#tls = config.tls;
    this.#closed = closed;
  }

  /** It is asked again once the engine has been away, as it may have been upgraded. */
  dialect(): Promise<Dialect> {
    this.#dialect ??= this.#exchange("GET", "/_ping", { what: "ask for the API's version" }, async (request) => {
      const { headers } = (await replyTo(request)).resume();
      const minor = Number(`${headers["api-version"]}`.split(".")[1]) || NEWEST_MINOR;
      return { minor: Math.min(minor, NEWEST_MINOR), isPodman: "libpod-api-version" in headers };
    }).catch((error: unknown) => {
      this.#dialect = undefined;
      throw error;
    });
    return this.#dialect;
  }

  call<Reply = void>(method: string, path: string, call: Call): Promise<Reply> {
    return this.stream(method, path, call, async (reply) => JSON.parse((await text(reply)) || "null"));
  }

  async stream<T>(method: string, path: string, call: Call, read: (reply: IncomingMessage) => Promise<T>): Promise<T> {
    return this.#exchange(method, await this.#versioned(path, call), call, async (request) =>
      read(await replyTo(request)),
    );
  }

  /** Turns the connection into a stream both ways, which no deadline ends. */
  async hijack(path: string, call: Call): Promise<Duplex> {
    const upgrading = { ...call, headers: { Connection: "Upgrade", Upgrade: "tcp" } };
    return this.#exchange("POST", await this.#versioned(path, call), upgrading, async (request) => {
      const refused = replyTo(request).then(() => Promise.reject(new EngineRefusal("it gave no stream", 500)));
      const [, socket, head] = (await Promise.race([once(request, "upgrade"), refused])) as [unknown, Duplex, Buffer];
      if (head.length > 0) socket.unshift(head);
      return socket;
    });
  }

  async #versioned(path: string, { signal }: Call): Promise<string> {
    const { minor } = await unlessAborted(this.dialect(), signal);
    return `/v${path.startsWith("/libpod") ? "4.0.0" : `1.${minor}`}${path}`;
  }

  async #exchange<T>(
    method: string,
    path: string,
    call: Call,
    use: (request: ClientRequest) => Promise<T>,
  ): Promise<T> {
    const { what, query = {}, body, timeoutMs = CALL_TIMEOUT_MS } = call;
    const signals = [call.signal, this.#closed];
    const search = new URLSearchParams();
    for (const [key, value] of Object.entries(query)) if (value !== undefined) search.set(key, `${value}`);
    const headers = {
      "Content-Type": body instanceof Readable ? "application/x-tar" : "application/json",
      ...call.headers,
    };
    let request: ClientRequest | undefined;
    let isLate = false;
    const cut = (): void => void request?.destroy();
    const giveUp = (): void => {
      isLate = true;
      cut();
    };
    const timer = Number.isFinite(timeoutMs) ? setTimeout(giveUp, timeoutMs) : undefined;
    try {
      for (const signal of signals) signal?.throwIfAborted();
      request = openRequest(this.endpoint, this.#tls, {
        method,
        headers,
        path: search.size > 0 ? `${path}?${search}` : path,
      });
      // Once there is a reply, its reader hears of a failure.
      request.on("error", () => {});
      for (const signal of signals) signal?.addEventListener("abort", cut);
      if (body instanceof Readable) body.on("error", cut).pipe(request);
      else request.end(body && JSON.stringify(body));
      return await use(request);
    } catch (error) {
      cut();
      for (const signal of signals) signal?.throwIfAborted();
      if (error instanceof EngineRefusal) throw new EngineRefusal(`cannot ${what}: ${error.message}`, error.status);
      this.#dialect = undefined;
      const hint = HINTS[errnoOf(error) ?? ""] ?? "check that it runs, and the plugin's endpoint";
      const cause = isLate
        ? `gave no answer in ${formatDuration(timeoutMs)}`
        : `failed to answer (${errnoOf(error) ?? messageOf(error)}); ${hint}`;
      throw new EngineAway(`cannot ${what}: ${this.name} at ${this.endpoint} ${cause}`, { cause: error });
    } finally {
      clearTimeout(timer);
      for (const signal of signals) signal?.removeEventListener("abort", cut);
    }
  }
}

async function replyTo(request: ClientRequest): Promise<IncomingMessage> {
  const [reply] = (await once(request, "response")) as [IncomingMessage];
  const { statusCode = 0, headers } = reply;
  if (statusCode < 400) return reply;
  const body = await text(reply);
  const message = headers["content-type"]?.includes("json") ? JSON.parse(body).message : body;
  throw new EngineRefusal(`${message}`.replace(/\s+/g, " ").trim(), statusCode);
}
