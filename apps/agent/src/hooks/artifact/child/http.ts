import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { type IncomingMessage, STATUS_CODES } from "node:http";
import { unescape as decode } from "node:querystring";
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { errnoOf } from "@cgwarden/core/util";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { formatDuration } from "../../../model/units.ts";
import { builtin } from "../../../util/builtin.ts";
import { type Order, timerMs } from "../order.ts";
import { Allowance } from "./allowance.ts";

const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const CREDENTIALS = /^(authorization|cookie2?|host)$/i;

export async function download(order: Order, file: string): Promise<void> {
  const { httpTimeoutMs, httpMaxBytes } = order.limits;
  const signal = AbortSignal.timeout(timerMs(httpTimeoutMs));
  const size = new Allowance(httpMaxBytes, "bytes", "http_max_size");
  try {
    const response = await follow(order, signal);
    size.require(Number(response.headers["content-length"] ?? 0));
    const isAskedFor = Object.keys(order.headers).some((name) => /^accept-encoding$/i.test(name));
    const decoder = response.headers["content-encoding"] === "gzip" && !isAskedFor ? createGunzip() : new PassThrough();
    await pipeline(response, decoder, (chunks) => size.meter(chunks), createWriteStream(file), { signal });
  } catch (error) {
    if (signal.aborted)
      throw new Error(`the download did not end within ${formatDuration(httpTimeoutMs)}, the http_read_timeout`);
    if (errnoOf(error) === "ECONNRESET") throw new Error("the connection was closed before the end of the file");
    if (/CERT|SIGNATURE/.test(errnoOf(error) ?? ""))
      throw new Error(`${(error as Error).message}. Have this host trust the server, or set insecure = true`);
    throw error instanceof AggregateError ? error.errors[0] : error;
  }
}

async function follow({ source, headers: given, isInsecure }: Order, signal: AbortSignal): Promise<IncomingMessage> {
  let url = new URL(source.url);
  let headers = withLogin(url, given);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const isSecure = url.protocol === "https:";
    const proxy = getProxyForUrl(url.href);
    const agent = proxy ? new (isSecure ? HttpsProxyAgent : HttpProxyAgent)(proxy) : undefined;
    const options = {
      agent,
      signal,
      rejectUnauthorized: !isInsecure,
      headers: { "User-Agent": "cgwarden", ...headers },
    };
    const request = builtin(isSecure ? "node:https" : "node:http").get(url, options);
    const [response] = (await once(request, "response")) as [IncomingMessage];
    // From here on, the response has any error too.
    request.on("error", () => {});
    const { statusCode = 0 } = response;
    if (statusCode === 200 || statusCode === 206) return response;
    response.destroy();
    const { location } = response.headers;
    if (!location || !REDIRECTS.includes(statusCode))
      throw new Error(`${url.host} answered ${statusCode} ${STATUS_CODES[statusCode] ?? ""}`);
    const next = new URL(location, url);
    const isUpgrade = !isSecure && next.host === url.host;
    if (next.origin !== url.origin && !isUpgrade)
      headers = Object.fromEntries(Object.entries(headers).filter(([name]) => !CREDENTIALS.test(name)));
    url = next;
  }
  throw new Error(`the server redirected it more than ${MOST_REDIRECTS} times`);
}

/** Moves the user and password out of `url`, into a header. */
export function withLogin(url: URL, headers: Order["headers"]): Order["headers"] {
  const login = `${decode(url.username)}:${decode(url.password)}`;
  url.username = url.password = "";
  if (login === ":" || Object.keys(headers).some((name) => /^authorization$/i.test(name))) return headers;
  return { ...headers, Authorization: `Basic ${Buffer.from(login).toString("base64")}` };
}
