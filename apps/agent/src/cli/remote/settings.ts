import { readFileSync } from "node:fs";
import type { AgentOptions } from "node:https";
import { messageOf, UserError } from "../../model/errors.ts";

/** The flags that every client command takes. Each falls back on Nomad's variable for it. */
export interface ConnectionOptions {
  readonly address?: string;
  readonly token?: string;
  readonly namespace?: string;
  readonly caCert?: string;
  readonly clientCert?: string;
  readonly clientKey?: string;
  readonly tlsServerName?: string;
  readonly tlsSkipVerify?: boolean;
}

export interface Settings {
  readonly address: URL;
  readonly token: string | undefined;
  readonly namespace: string | undefined;
  /** Absent for plain HTTP. */
  readonly tls: AgentOptions | undefined;
}

const DEFAULT_ADDRESS = "http://127.0.0.1:4646";

export function resolveSettings(options: ConnectionOptions, env: NodeJS.ProcessEnv): Settings {
  const text = (options.address ?? env.NOMAD_ADDR)?.trim() || DEFAULT_ADDRESS;
  const url = text.includes("://") ? text : `http://${text}`;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) {
    throw new UserError(`The agent's address must look like ${DEFAULT_ADDRESS}, not ${JSON.stringify(text)}.`);
  }
  const token = (options.token ?? env.NOMAD_TOKEN)?.trim() || undefined;
  if (token && !/^[!-~]+$/.test(token)) throw new UserError("The token must be one word of ASCII characters.");
  const address = new URL(url);
  return {
    address,
    token,
    namespace: options.namespace || env.NOMAD_NAMESPACE || undefined,
    tls: address.protocol === "https:" ? tlsSettings(options, env) : undefined,
  };
}

function tlsSettings(options: ConnectionOptions, env: NodeJS.ProcessEnv): AgentOptions {
  const servername = options.tlsServerName || env.NOMAD_TLS_SERVER_NAME;
  return {
    ca: readOptional("CA certificate", options.caCert || env.NOMAD_CACERT),
    cert: readOptional("client certificate", options.clientCert || env.NOMAD_CLIENT_CERT),
    key: readOptional("client key", options.clientKey || env.NOMAD_CLIENT_KEY),
    rejectUnauthorized: !(options.tlsSkipVerify || /^(1|t|true)$/i.test(env.NOMAD_SKIP_VERIFY ?? "")),
    ...(servername && { servername }),
  };
}

function readOptional(what: string, path: string | undefined): Buffer | undefined {
  try {
    return path ? readFileSync(path) : undefined;
  } catch (error) {
    throw new UserError(`Cannot read the ${what}: ${messageOf(error)}`);
  }
}
