import type { Agent, IncomingMessage } from "node:http";
import { errnoOf } from "@cgwarden/core/util";
import { messageOf } from "../../model/errors.ts";
import { builtin } from "../../util/builtin.ts";
import { CHALLENGE_HEADER } from "../../wire/token-proof.ts";
import { CommandFailure, EXIT_BAD_INPUT, EXIT_FAILED } from "../shared/failure.ts";
import { printable } from "../shared/terminal.ts";
import { findToken } from "./find-token.ts";
import { type ConnectionOptions, resolveSettings, type Settings } from "./settings.ts";

export type Parameters = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

/** `status` is the agent's answer, or absent when none came. */
export class ApiFailure extends CommandFailure {
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message, status === 400 || status === 413 ? EXIT_BAD_INPUT : EXIT_FAILED);
    this.status = status;
  }
}

const ANSWER_MS = 120_000;

/** Talks to a cgwarden agent, or to Nomad itself. Paths are under `/v1`. */
export class ApiClient {
  readonly pool: Agent;
  readonly #settings: Settings;
  #token: string | undefined;

  constructor(options: ConnectionOptions, env: NodeJS.ProcessEnv = process.env) {
    this.#settings = resolveSettings(options, env);
    this.#token = this.#settings.token;
    this.pool = new (this.#transport().Agent)({ keepAlive: true, ...this.#settings.tls });
  }

  get headers(): Record<string, string> {
    return this.#token ? { "X-Nomad-Token": this.#token } : {};
  }

  url(path: string, parameters: Parameters = {}): URL {
    const { address, namespace } = this.#settings;
    const url = new URL(`${address.pathname.replace(/\/$/, "")}/v1/${path}`, address);
    for (const [name, value] of Object.entries({ namespace, ...parameters })) {
      for (const each of [value ?? []].flat()) url.searchParams.append(name, String(each));
    }
    return url;
  }

  async get<T>(path: string, parameters?: Parameters): Promise<T> {
    return this.#parse(await this.open("GET", path, parameters));
  }

  /** Waits up to a second for a change past `index`. */
  async watch<T>(path: string, index: number, parameters?: Parameters): Promise<{ value: T; index: number }> {
    const response = await this.open("GET", path, { ...parameters, index, wait: "1s" });
    return { value: await this.#parse(response), index: Number(response.headers["x-nomad-index"] ?? 0) };
  }

  async write<T>(method: "PUT" | "POST" | "DELETE", path: string, parameters?: Parameters, body?: object): Promise<T> {
    return this.#parse(await this.open(method, path, parameters, body));
  }

  /** Resolves with a successful reply, unread. */
  async open(method: string, path: string, parameters?: Parameters, body?: object): Promise<IncomingMessage> {
    const challenge = this.#token ? undefined : builtin("node:crypto").randomUUID();
    const headers = challenge ? { [CHALLENGE_HEADER]: challenge } : this.headers;
    const sent = body instanceof Uint8Array ? body : body && JSON.stringify(body);
    const response = await this.#send(method, this.url(path, parameters), headers, sent);
    if (response.statusCode === 200 || response.statusCode === 204) return response;
    const token = challenge && response.statusCode === 403 ? findToken(response, challenge) : undefined;
    const failure = await this.refusal(response);
    if (!token) throw failure;
    this.#token = token;
    return this.open(method, path, parameters, body);
  }

  async refusal(response: IncomingMessage): Promise<ApiFailure> {
    const lines = (await this.#text(response)).trim().split("\n").map(printable);
    return new ApiFailure(lines.join("\n") || `The agent answered ${response.statusCode}.`, response.statusCode);
  }

  unreachable(error: unknown): ApiFailure {
    const { address, tls } = this.#settings;
    const code = errnoOf(error) ?? "";
    let hint = "Is it running? NOMAD_ADDR or --address says where it is.";
    if (code === "ECONNRESET")
      hint = tls ? "It may want NOMAD_CLIENT_CERT." : "It may have stopped, or may want https.";
    if (/CERT|SIGNATURE|SSL|TLS|EPROTO/.test(code))
      hint = "Check the scheme, NOMAD_CACERT, NOMAD_CLIENT_CERT and NOMAD_CLIENT_KEY.";
    // OpenSSL wraps its reason in codes and source positions.
    const reason = /SSL routines:[^:]*:([^:]+)/.exec(messageOf(error))?.[1] ?? messageOf(error);
    return new ApiFailure(`Cannot reach the agent at ${address.origin}: ${reason || code}\n${hint}`);
  }

  #transport(): Pick<typeof import("node:http"), "Agent" | "request"> {
    return builtin(this.#settings.tls ? "node:https" : "node:http");
  }

  #send(
    method: string,
    url: URL,
    headers: Record<string, string>,
    body?: string | Uint8Array,
  ): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      const request = this.#transport().request(url, { method, headers, agent: this.pool }, (response) => {
        // A followed log may stay quiet for as long as it likes.
        request.setTimeout(0);
        resolve(response);
      });
      request.setTimeout(ANSWER_MS, () => request.destroy(new Error("no answer in time")));
      request.on("error", (error) => reject(this.unreachable(error))).end(body);
    });
  }

  async #text(response: IncomingMessage): Promise<string> {
    try {
      return Buffer.concat(await response.toArray()).toString();
    } catch (error) {
      throw this.unreachable(error);
    }
  }

  async #parse<T>(response: IncomingMessage): Promise<T> {
    const text = await this.#text(response);
    try {
      return JSON.parse(text || "null");
    } catch {
      throw new ApiFailure(`${this.#settings.address.origin} did not answer in JSON. Is it an agent?`, 200);
    }
  }
}

/** For what only some agents serve, or serve only for a while. */
export async function unlessAbsent<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof ApiFailure && error.status === 404) return undefined;
    throw error;
  }
}
