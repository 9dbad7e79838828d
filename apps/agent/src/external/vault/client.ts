import type { IncomingMessage } from "node:http";
import { type VaultConfig, vaultAddress } from "../../config/vault-settings.ts";
import { messageOf } from "../../model/errors.ts";
import type { VaultReply } from "../../ports/vault.ts";
import { exchange } from "../http-exchange.ts";
import { ServerError } from "../server-error.ts";

export interface VaultRequest {
  /** What it is for, to follow "cannot" in an error. */
  readonly purpose: string;
  readonly token?: string;
  /** Escaped already, without its `?`. */
  readonly query?: string | undefined;
  readonly body?: object;
  readonly signal: AbortSignal;
}

export class VaultError extends ServerError {
  override readonly name: string = "VaultError";
}

/** Whether Vault has judged the request. One that is sealed, busy, behind its leader or away has not. */
export function isRefusal(error: unknown): boolean {
  const status = (error instanceof VaultError && error.status) || 0;
  return status >= 400 && status < 500 && ![408, 412, 429].includes(status);
}

const LIMIT_MS = 60_000;
const SHOWN_OF_REFUSAL = 300;

/** Speaks to Vault, in one namespace. */
export class VaultClient {
  /** For messages. */
  readonly address: string;
  readonly namespace: string;
  readonly #config: VaultConfig;

  constructor(config: VaultConfig, namespace?: string | null) {
    this.address = vaultAddress(config).replace(/\/+$/, "");
    this.namespace = namespace || config.namespace || "";
    this.#config = config;
  }

  /** `path` is under `/v1`, and not escaped. `text` keeps the digits of numbers that `reply` would round. */
  async call<Reply = VaultReply>(
    method: "GET" | "PUT",
    path: string,
    request: VaultRequest,
  ): Promise<{ reply: Reply | undefined; text: string }> {
    const failed = `cannot ${request.purpose}: Vault at ${this.address}`;
    let status: number | undefined;
    let text: string;
    try {
      [{ statusCode: status }, text] = await this.#exchange(method, path, request);
    } catch (error) {
      request.signal.throwIfAborted();
      throw new VaultError(`${failed} does not answer (${messageOf(error)})`, undefined, { cause: error });
    }
    if (status !== 200 && status !== 204)
      throw new VaultError(`${failed} ${describeRefusal(status, text, Boolean(request.token))}`, status);
    const reply = parse<Reply>(text);
    if (text !== "" && !reply) throw new VaultError(`${failed} answered with something other than JSON`, status);
    return { reply, text };
  }

  async #exchange(method: string, path: string, request: VaultRequest): Promise<[IncomingMessage, string]> {
    const { token, query, body, signal } = request;
    const headers = {
      // A Vault proxy may be set to want it.
      "X-Vault-Request": "true",
      ...(token && { "X-Vault-Token": token }),
      ...(this.namespace && { "X-Vault-Namespace": this.namespace }),
    };
    const tls = { ...this.#config, verify: !this.#config.tlsSkipVerify };
    const send = (address: string, isSecure: boolean, path: string): Promise<[IncomingMessage, string]> =>
      exchange({ address, tls: isSecure ? tls : undefined, method, path, headers, body, signal, limitMs: LIMIT_MS });
    const target = `/v1/${path.split("/").map(encodeURIComponent).join("/")}${query ? `?${query}` : ""}`;
    if (this.address.startsWith("unix://")) return send(this.address, false, target);
    const { host, protocol, pathname } = new URL(this.address);
    const first = await send(host, protocol === "https:", pathname.replace(/\/$/, "") + target);
    const [
      {
        statusCode,
        headers: { location },
      },
    ] = first;
    if (!location || ![301, 302, 307].includes(statusCode ?? 0)) return first;
    // A standby that forwards nothing names the active server.
    const active = new URL(location, this.address);
    if (protocol === "https:" && active.protocol !== protocol) throw new Error("it redirects from https to http");
    return send(active.host, active.protocol === "https:", active.pathname + active.search);
  }
}

/** The parser's own error would quote the text. */
function parse<Reply>(text: string): Reply | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Only Vault's list of errors is shown: the rest of a reply may hold data. */
function describeRefusal(status: number | undefined, text: string, hasToken: boolean): string {
  const errors = [parse<{ errors?: unknown }>(text)?.errors ?? []].flat().join("; ");
  if (errors.includes("Vault is sealed")) return 'is sealed. Unseal it with "vault operator unseal"';
  const said = errors
    .replace(/^\d+ errors? occurred:\s*\*/, "")
    .replace(/\s+/g, " ")
    .trim();
  const advice = status === 403 && hasToken ? ". Check the policies of the task's role" : "";
  if (status === 404 && !said && hasToken) return "has no secret there";
  return `answered ${status}${said && `: ${said.slice(0, SHOWN_OF_REFUSAL)}`}${advice}`;
}
