import { readdirSync, readFileSync, statSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import type { RequestOptions } from "node:https";
import { join } from "node:path";
import { builtin } from "../util/builtin.ts";

/** Its files are read for each request, so that a certificate can be renewed. */
export interface TlsFiles {
  readonly verify: boolean;
  readonly caFile?: string | undefined;
  /** A folder of them. It counts only where no `caFile` is given. */
  readonly caPath?: string | undefined;
  readonly certFile?: string | undefined;
  readonly keyFile?: string | undefined;
  readonly tlsServerName?: string | undefined;
}

export interface Exchange extends Pick<RequestOptions, "method" | "path" | "headers" | "auth" | "signal"> {
  /** `host:port`, or `unix://` and a path. */
  readonly address: string;
  readonly tls: TlsFiles | undefined;
  /** Sent as JSON. */
  readonly body?: object | undefined;
  /** For the whole reply. */
  readonly limitMs: number;
}

const LARGEST_REPLY = 64 * 2 ** 20;

/** One request on a connection of its own. It gives the reply and its text, whatever the status. */
export function exchange({ address, tls, body, limitMs, ...options }: Exchange): Promise<[IncomingMessage, string]> {
  return new Promise((resolve, reject) => {
    const outgoing = builtin(tls ? "node:https" : "node:http").request({
      ...options,
      ...(tls && tlsOptions(tls)),
      ...endpoint(address, tls ? "https" : "http"),
      agent: false,
    });
    const fail = (error: Error): void => {
      reject(error);
      outgoing.destroy();
    };
    const timer = setTimeout(() => fail(new Error(`no whole reply in ${limitMs / 1000}s`)), limitMs);
    outgoing.on("close", () => clearTimeout(timer)).on("error", fail);
    outgoing.on("response", (reply) => {
      let text = "";
      reply.setEncoding("utf8").on("data", (chunk: string) => {
        text += chunk;
        if (text.length > LARGEST_REPLY) fail(new Error(`its reply is over ${LARGEST_REPLY / 2 ** 20} MiB`));
      });
      reply.on("error", fail).on("end", () => resolve([reply, text]));
    });
    outgoing.end(body && JSON.stringify(body));
  });
}

function tlsOptions({ verify, caFile, caPath, certFile, keyFile, tlsServerName }: TlsFiles): RequestOptions {
  const read = (path: string | undefined): Buffer | undefined => (path ? readFileSync(path) : undefined);
  const ca = read(caFile) ?? (caPath ? readFolder(caPath) : undefined);
  return { ca, cert: read(certFile), key: read(keyFile), rejectUnauthorized: verify, servername: tlsServerName };
}

function readFolder(folder: string): Buffer[] {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
  return paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path));
}

function endpoint(address: string, scheme: string): RequestOptions {
  if (address.startsWith("unix://")) return { socketPath: address.slice("unix://".length) };
  const { hostname, port } = new URL(`${scheme}://${address}`);
  return { host: hostname.replace(/^\[|\]$/g, ""), port: port || undefined };
}
