import type { OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import type { ServiceCheck } from "@cgwarden/jobspec/internal";
import { builtin } from "../../../util/builtin.ts";
import { VERSION } from "../../../util/version.ts";

/** One request of a check. */
export interface Visit {
  readonly url: string;
  readonly options: RequestOptions & {
    readonly host: string;
    readonly port: number;
    readonly method: string;
    readonly headers: OutgoingHttpHeaders;
  };
  readonly body: string | undefined;
}

/** The job's headers may hold a secret, so they follow no redirect to another host. */
export function visitOf(
  url: URL,
  check: ServiceCheck,
  method: string,
  body: string | undefined,
  isOwnHost: boolean,
): Visit {
  const { protocol, hostname, pathname, search } = url;
  if (protocol !== "http:" && protocol !== "https:")
    throw new Error(`the protocol must be http or https, not ${protocol}`);
  const headers: OutgoingHttpHeaders = { host: url.host, "user-agent": `cgwarden/${VERSION}`, connection: "close" };
  for (const [name, values] of Object.entries((isOwnHost && check.Header) || {}))
    if (values?.length) headers[name.toLowerCase()] = values.length === 1 ? values[0] : [...values];
  if (body !== undefined || !/^(GET|HEAD)$/i.test(method)) headers["content-length"] = Buffer.byteLength(body ?? "");
  const [host, port] = [hostname.replace(/^\[|\]$/g, ""), Number(url.port || (protocol === "http:" ? 80 : 443))];
  const tls = { rejectUnauthorized: !check.TLSSkipVerify, servername: check.TLSServerName || undefined };
  return { url: url.href, body, options: { protocol, host, port, method, headers, path: pathname + search, ...tls } };
}

/** The request as it goes over the wire. Throws for a method or a header that HTTP cannot carry. */
export function bytesOf({ options: { method, path, headers }, body = "" }: Visit): Buffer {
  const { validateHeaderName, validateHeaderValue } = builtin("node:http");
  if (!/^[\w-]+$/.test(method)) throw new Error(`${JSON.stringify(method)} is no HTTP method`);
  const lines = Object.entries(headers).flatMap(([name, values]) =>
    [values].flat().map((value) => {
      validateHeaderName(name);
      validateHeaderValue(name, `${value}`);
      return `${name}: ${value}\r\n`;
    }),
  );
  return Buffer.from(`${method.toUpperCase()} ${path} HTTP/1.1\r\n${lines.join("")}\r\n${body}`);
}
