import { readFileSync } from "node:fs";
import type { Server, ServerOptions } from "node:http";
import type { TlsConfig } from "../config/agent-config.ts";
import { messageOf, UserError } from "../model/errors.ts";
import { builtin } from "../util/builtin.ts";

export interface Listener {
  readonly server: Server;
  /** Whether the certificate covers `name`. */
  certifies(name: string): boolean;
}

/** An HTTP or HTTPS server, as Nomad's `tls` block says. */
export function createListener(tls: TlsConfig, options: ServerOptions): Listener {
  if (!tls.http) return { server: builtin("node:http").createServer(options), certifies: () => false };
  const cert = readPem("cert_file", tls.certFile);
  const key = readPem("key_file", tls.keyFile);
  const clients = tls.verifyHttpsClient && { ca: readPem("ca_file", tls.caFile), requestCert: true };
  try {
    const certificate = new (builtin("node:crypto").X509Certificate)(cert);
    const server = builtin("node:https").createServer({
      ...options,
      ...clients,
      cert,
      key,
      rejectUnauthorized: true,
      minVersion: tls.minVersion,
      handshakeTimeout: options.headersTimeout,
    });
    return { server, certifies: (name) => certificate.checkHost(name) !== undefined };
  } catch (error) {
    throw new UserError(
      `tls: cannot use the certificate ${tls.certFile} with the key ${tls.keyFile}: ${messageOf(error)}`,
    );
  }
}

function readPem(setting: string, path: string | undefined): string {
  if (!path) throw new UserError(`tls: ${setting} must be set`);
  let text: string;
  try {
    text = readFileSync(path, "utf8");
  } catch (error) {
    throw new UserError(`tls: cannot read ${setting}: ${messageOf(error)}`);
  }
  if (!text.includes("-----BEGIN ")) throw new UserError(`tls: ${setting} ${path} is not a PEM file`);
  return text.trim();
}
