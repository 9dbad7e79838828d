import type { ClientRequest, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { connect } from "node:net";
import type { ServiceCheck } from "@cgwarden/jobspec/internal";
import { messageOf } from "../../../model/errors.ts";
import type { CheckStatus } from "../../../model/service.ts";
import { builtin } from "../../../util/builtin.ts";
import { VERSION } from "../../../util/version.ts";
import { type Endpoint, hostAndPort } from "../address.ts";
import { absolutePath } from "../consul-form.ts";
import { Excerpt, failure, type Outcome, type Probe } from "./probe.ts";

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MOST_REDIRECTS = 10;
const MOST_BYTES_READ = 2 ** 20;
const http = builtin("node:http");

interface Visit {
  readonly url: string;
  readonly options: RequestOptions;
  readonly body: string | undefined;
}

/** `likeConsul` takes only 2xx for success, and 429 for a warning. Nomad takes all below 400. */
export function httpProbe(check: ServiceCheck, endpoint: Endpoint, likeConsul: boolean): Probe {
  const url = `${check.Protocol || "http"}://${hostAndPort(endpoint)}${absolutePath(check.Path)}`;
  const first = visitOf(new URL(url), check, check.Method || "GET", check.Body || undefined, true);
  const statusOf = (code: number): CheckStatus =>
    code < (likeConsul ? 300 : 400) ? "success" : likeConsul && code === 429 ? "warning" : "failure";

  return (finish) => {
    let request: ClientRequest | undefined;
    let soFar: (() => Outcome) | undefined;
    function send(visit: Visit, redirects: number): void {
      const own = (visit.options.protocol === "https:" ? builtin("node:https") : http).request(visit.options);
      request = own;
      own.on("error", ({ message }) => request === own && finish(soFar?.() ?? failure(`${visit.url}: ${message}`)));
      own.on("response", (reply) => {
        const { statusCode = 0 } = reply;
        if (REDIRECTS.has(statusCode) && reply.headers.location) follow(visit, reply, redirects);
        else read(visit, reply, statusCode);
      });
      own.end(visit.body);
    }
    function follow(from: Visit, { statusCode = 0, headers }: IncomingMessage, redirects: number): void {
      request?.destroy();
      try {
        if (redirects === MOST_REDIRECTS) throw new Error(`stopped after ${MOST_REDIRECTS} redirects`);
        const to = new URL(headers.location ?? "", from.url);
        const { method = "GET" } = from.options;
        const isRepeated = statusCode > 303 || method === "HEAD";
        const isOwnHost = to.hostname === new URL(url).hostname;
        send(
          visitOf(to, check, isRepeated ? method : "GET", isRepeated ? from.body : undefined, isOwnHost),
          redirects + 1,
        );
      } catch (error) {
        finish(failure(`${from.url}: ${messageOf(error)}`));
      }
    }
    function read(visit: Visit, reply: IncomingMessage, statusCode: number): void {
      const [status, body] = [statusOf(statusCode), new Excerpt()];
      const outcome = (): Outcome => {
        const output = status === "success" ? "http ok" : `${visit.url} answered ${statusCode}: ${body.text}`.trim();
        if (reply.complete) return { status, statusCode, output };
        return {
          status,
          statusCode,
          output,
          notice: `the answer of ${visit.url} has no end, so only its status counts`,
        };
      };
      soFar = outcome;
      reply.on("data", (chunk: Buffer) => {
        body.add(chunk);
        if (body.seenBytes > MOST_BYTES_READ) finish(outcome());
      });
      reply.on("close", () => finish(outcome()));
    }
    send(first, 0);
    return () => {
      const partial = soFar?.();
      request?.destroy();
      return partial;
    };
  };
}

/** The job's headers may hold a secret, so they follow no redirect to another host. */
function visitOf(url: URL, check: ServiceCheck, method: string, body: string | undefined, isOwnHost: boolean): Visit {
  const { protocol, hostname, pathname, search } = url;
  if (protocol !== "http:" && protocol !== "https:")
    throw new Error(`the protocol must be http or https, not ${protocol}`);
  const headers: OutgoingHttpHeaders = { host: url.host, "user-agent": `cgwarden/${VERSION}` };
  for (const [name, values] of Object.entries((isOwnHost && check.Header) || {}))
    if (values?.length) headers[name.toLowerCase()] = values.length === 1 ? values[0] : [...values];
  if (body !== undefined) headers["content-length"] = Buffer.byteLength(body);
  const [host, port] = [hostname.replace(/^\[|\]$/g, ""), Number(url.port || (protocol === "http:" ? 80 : 443))];
  const transport: RequestOptions =
    protocol === "http:"
      ? // With no agent to make and tend, a request costs less.
        { createConnection: () => connect(port, host) }
      : { agent: false, rejectUnauthorized: !check.TLSSkipVerify, servername: check.TLSServerName || undefined };
  return {
    url: url.href,
    body,
    options: { protocol, host, port, method, headers, path: pathname + search, ...transport },
  };
}
