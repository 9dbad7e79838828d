import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import type { AgentConfig } from "../../config/agent-config.ts";
import { currentTls } from "../../config/tls-reload.ts";
import { messageOf, UserError } from "../../model/errors.ts";
import { builtin } from "../../util/builtin.ts";

export interface DataSource {
  readonly address: string;
  readonly usesTls: boolean;
  readonly token: string;
}

const SILENCE_MS = 60_000;
const LONGEST_REASON = 200;

/** Asks another node, Nomad's or ours, for an allocation's data. */
export async function requestSnapshot(
  allocationId: string,
  { address, usesTls, token }: DataSource,
  { tls, region }: AgentConfig,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const url = `http${usesTls ? "s" : ""}://${address}/v1/client/allocation/${encodeURIComponent(allocationId)}/snapshot`;
  const { caFile, certFile, keyFile } = currentTls(tls);
  const [ca, cert, key] = [caFile, certFile, keyFile].map((path) => (usesTls && path ? readFileSync(path) : undefined));
  const request = builtin(usesTls ? "node:https" : "node:http").get(url, {
    ...{ ca, cert, key, servername: `client.${region}.nomad`, minVersion: tls.minVersion },
    ...{ signal, agent: false, timeout: SILENCE_MS, headers: { "X-Nomad-Token": token } },
  });
  request.on("timeout", () => request.destroy(new Error(`silent for ${SILENCE_MS / 1000} s`))).on("error", () => {});
  const [reply] = (await once(request, "response").catch((error: unknown) => {
    signal.throwIfAborted();
    throw new Error(`${address}: ${messageOf(error)}`, { cause: error });
  })) as [IncomingMessage];
  if (reply.statusCode === 200) return reply;
  const [reason = ""] = await reply.take(1).toArray();
  const message = `${address} answers ${reply.statusCode}: ${`${reason}`.slice(0, LONGEST_REASON)}`;
  throw reply.statusCode === 404 || /not found/.test(message) ? new UserError(message) : new Error(message);
}
