import { readFileSync, statSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { basename } from "node:path";
import { isFromThisHost } from "../../wire/addresses.ts";
import { PROOF_HEADER, proveToken, TOKEN_FILE, TOKEN_FILE_HEADER } from "../../wire/token-proof.ts";

/** The token that a refusal points to, if we may read it and the agent has proved that it knows it already. */
export function findToken(refusal: IncomingMessage, challenge: string): string | undefined {
  const { headers, socket } = refusal;
  try {
    const path = decodeURI(String(headers[TOKEN_FILE_HEADER]));
    if (!isFromThisHost(socket) || basename(path) !== TOKEN_FILE) return undefined;
    const status = statSync(path);
    if (!status.isFile() || status.size > 4096) return undefined;
    const token = readFileSync(path, "utf8").trim();
    return headers[PROOF_HEADER] === proveToken(token, challenge, socket.remoteAddress, socket.remotePort)
      ? token
      : undefined;
  } catch {
    // The refusal itself tells the user where the token is.
    return undefined;
  }
}
