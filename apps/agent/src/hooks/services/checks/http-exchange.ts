import type { ClientRequest, IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import type { ServiceCheck } from "@cgwarden/jobspec/internal";
import { messageOf } from "../../../model/errors.ts";
import type { CheckStatus } from "../../../model/service.ts";
import { builtin } from "../../../util/builtin.ts";
import { type Visit, visitOf } from "./http-visit.ts";
import { Excerpt, failure, type Outcome } from "./probe.ts";

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MOST_REDIRECTS = 10;
export const MOST_BYTES_READ: number = 2 ** 20;

export function endlessNotice(url: string): string {
  return `the answer of ${url} has no end, so only its status counts`;
}

/** One attempt of an `http` check through Node's client, with its redirects. */
export class HttpExchange {
  readonly #check: ServiceCheck;
  readonly #first: Visit;
  readonly #likeConsul: boolean;
  readonly #finish: (outcome: Outcome) => void;
  #request: ClientRequest | undefined;
  #soFar: (() => Outcome) | undefined;
  #redirects = 0;

  /** `likeConsul` takes only 2xx for success, and 429 for a warning. Nomad takes all below 400. */
  constructor(check: ServiceCheck, first: Visit, likeConsul: boolean, finish: (outcome: Outcome) => void) {
    this.#check = check;
    this.#first = first;
    this.#likeConsul = likeConsul;
    this.#finish = finish;
  }

  /** With `connection`, the first request goes there. */
  start(connection?: Duplex): void {
    this.#send(this.#first, connection);
  }

  end(): Outcome | undefined {
    const partial = this.#soFar?.();
    this.#request?.destroy();
    return partial;
  }

  #send(visit: Visit, connection?: Duplex): void {
    const { url, options, body } = visit;
    const transport = connection ? { createConnection: () => connection } : { agent: false };
    const request = builtin(options.protocol === "https:" ? "node:https" : "node:http").request({
      ...options,
      ...transport,
    });
    this.#request = request;
    request.on("error", ({ message }) => {
      if (this.#request === request) this.#finish(this.#soFar?.() ?? failure(`${url}: ${message}`));
    });
    request.on("response", (reply) => {
      if (REDIRECTS.has(reply.statusCode ?? 0) && reply.headers.location) this.#follow(visit, reply);
      else this.#read(visit, reply);
    });
    request.end(body);
  }

  #follow(from: Visit, { statusCode = 0, headers }: IncomingMessage): void {
    this.#request?.destroy();
    try {
      if (this.#redirects++ === MOST_REDIRECTS) throw new Error(`stopped after ${MOST_REDIRECTS} redirects`);
      const to = new URL(headers.location ?? "", from.url);
      const isRepeated = statusCode > 303 || from.options.method === "HEAD";
      const [method, body] = isRepeated ? [from.options.method, from.body] : ["GET", undefined];
      this.#send(visitOf(to, this.#check, method, body, to.hostname === new URL(this.#first.url).hostname));
    } catch (error) {
      this.#finish(failure(`${from.url}: ${messageOf(error)}`));
    }
  }

  #read({ url }: Visit, reply: IncomingMessage): void {
    const { statusCode = 0 } = reply;
    const [status, body] = [this.#statusOf(statusCode), new Excerpt()];
    const outcome = (): Outcome => {
      const output = status === "success" ? "http ok" : `${url} answered ${statusCode}: ${body.text}`.trim();
      return { status, statusCode, output, ...(!reply.complete && { notice: endlessNotice(url) }) };
    };
    this.#soFar = outcome;
    reply.on("data", (chunk: Buffer) => {
      body.add(chunk);
      if (body.seenBytes > MOST_BYTES_READ) this.#finish(outcome());
    });
    reply.on("close", () => this.#finish(outcome()));
  }

  #statusOf(code: number): CheckStatus {
    if (!this.#likeConsul) return code < 400 ? "success" : "failure";
    return code < 300 ? "success" : code === 429 ? "warning" : "failure";
  }
}
