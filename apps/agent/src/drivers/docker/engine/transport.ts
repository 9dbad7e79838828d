import { readFileSync } from "node:fs";
import type { ClientRequest } from "node:http";
import type { RequestOptions } from "node:https";
import { join } from "node:path";
import type { EngineConfig } from "../../../config/engine-config.ts";
import { builtin } from "../../../util/builtin.ts";
import { socketPathOf } from "./endpoint.ts";

/** Opens one request on a connection of its own. The certificates are read each time, so they can be renewed. */
export function openRequest(endpoint: string, tls: EngineConfig["tls"], options: RequestOptions): ClientRequest {
  const socketPath = socketPathOf(endpoint);
  if (socketPath !== undefined) return builtin("node:http").request({ ...options, socketPath, agent: false });
  const { protocol, hostname, port } = new URL(endpoint);
  if (!["tcp:", "http:", "https:"].includes(protocol))
    throw new Error("only unix:// and tcp:// endpoints are supported");
  const files = Object.entries(tls.cert || tls.ca ? tls : filesOfEnvironment());
  const isSecure = files.length > 0 || protocol === "https:";
  return builtin(isSecure ? "node:https" : "node:http").request({
    ...options,
    ...Object.fromEntries(files.flatMap(([name, path]) => (path ? [[name, readFileSync(path)]] : []))),
    host: hostname.replace(/^\[|\]$/g, ""),
    port: port || (isSecure ? 2376 : 2375),
    agent: false,
  });
}

function filesOfEnvironment(): EngineConfig["tls"] {
  const { DOCKER_CERT_PATH, DOCKER_TLS_VERIFY, HOME = "/root" } = process.env;
  const folder = DOCKER_CERT_PATH || (DOCKER_TLS_VERIFY && join(HOME, ".docker"));
  return folder ? { ca: join(folder, "ca.pem"), cert: join(folder, "cert.pem"), key: join(folder, "key.pem") } : {};
}
