import type { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Server, ServerOptions } from "node:http";
import type { SecureContextOptions } from "node:tls";
import type { TlsConfig } from "../config/agent-config.ts";
import { currentTls, onTlsReload } from "../config/tls-reload.ts";
import { messageOf, UserError } from "../model/errors.ts";
import { builtin } from "../util/builtin.ts";

export interface Listener {
  readonly server: Server;
  /** Whether the certificate covers `name`. */
  certifies(name: string): boolean;
}

/** An HTTP or HTTPS server, as Nomad's `tls` block says. After a reload, new connections get the new certificate. */
export function createListener(tls: TlsConfig, options: ServerOptions): Listener {
  if (!tls.http) return { server: builtin("node:http").createServer(options), certifies: () => false };
  let { secrets, certificate } = readCertificates(currentTls(tls));
  const server = builtin("node:https").createServer({
    ...options,
    ...secrets,
    requestCert: tls.verifyHttpsClient,
    rejectUnauthorized: true,
    handshakeTimeout: options.headersTimeout,
  });
  const release = onTlsReload(tls, (next) => {
    const renewed = readCertificates(next);
    return () => {
      server.setSecureContext(renewed.secrets);
      certificate = renewed.certificate;
    };
  });
  server.once("close", release);
  return { server, certifies: (name) => certificate.checkHost(name) !== undefined };
}

export function readCertificates(tls: TlsConfig): { secrets: SecureContextOptions; certificate: X509Certificate } {
  const secrets = {
    cert: readPem("cert_file", tls.certFile),
    key: readPem("key_file", tls.keyFile),
    ...((tls.verifyHttpsClient || tls.rpc) && { ca: readPem("ca_file", tls.caFile) }),
    minVersion: tls.minVersion,
  };
  try {
    builtin("node:tls").createSecureContext(secrets);
    return { secrets, certificate: new (builtin("node:crypto").X509Certificate)(secrets.cert) };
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
