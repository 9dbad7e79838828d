import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { TlsOptions } from "@cgwarden/nomad-rpc";
import type { AgentConfig } from "../../config/agent-config.ts";
import { currentTls } from "../../config/tls-reload.ts";
import { messageOf, UserError } from "../../model/errors.ts";

/** Read for each connection, so that renewed certificates need no restart. */
export function readTls({ tls: started, region }: AgentConfig): TlsOptions | undefined {
  const tls = currentTls(started);
  if (!tls.rpc) return undefined;
  const files = {
    ca: readPem("ca_file", tls.caFile),
    cert: readPem("cert_file", tls.certFile),
    key: readPem("key_file", tls.keyFile),
  };
  try {
    const { createSecureContext }: typeof import("node:tls") = createRequire(import.meta.url)("node:tls");
    createSecureContext(files);
  } catch (error) {
    throw new UserError(`tls.cert_file and tls.key_file are not a certificate and its key: ${messageOf(error)}`);
  }
  const serverName = tls.verifyServerHostname ? `server.${region}.nomad` : null;
  return { ...files, serverName, minVersion: tls.minVersion };
}

function readPem(setting: string, path: string | undefined): Buffer {
  if (path === undefined) throw new UserError(`tls.rpc is on, so tls.${setting} must be set`);
  try {
    const content = readFileSync(path);
    if (!content.includes("-----BEGIN ")) throw new Error(`${path} is not a PEM file`);
    return content;
  } catch (error) {
    throw new UserError(`cannot use tls.${setting}: ${messageOf(error)}`);
  }
}
