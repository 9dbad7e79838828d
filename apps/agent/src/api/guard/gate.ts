import type { IncomingMessage } from "node:http";
import { join } from "node:path";
import { AccessError } from "../../model/access-error.ts";
import { isFromThisHost } from "../../wire/addresses.ts";
import { CHALLENGE_HEADER, PROOF_HEADER, proveToken, TOKEN_FILE, TOKEN_FILE_HEADER } from "../../wire/token-proof.ts";
import { LocalCallers } from "./local-caller.ts";
import { OneTimeTokens } from "./one-time.ts";
import { checkHost, checkOrigin, type OwnNames } from "./origin.ts";
import { ensureToken, isToken } from "./token.ts";

/** Who may call a route, besides the holder of the API's token. `visitors` may also follow a link from another site. */
export type Audience = "anyone" | "visitors" | "scrapers" | "proxies" | "successors";

/** Each opens only the routes of its audience. */
const LESSER_TOKEN_FILES = { scrapers: "metrics.token", proxies: "services.token" } as const;

/** Decides who is let in. */
export class Gate {
  readonly tokenFile: string;
  readonly oneTimeTokens: OneTimeTokens;
  readonly #token: string;
  readonly #lesserTokens: ReadonlyMap<string | undefined, string>;
  readonly #ownNames: OwnNames;
  readonly #localCallers: LocalCallers | undefined;

  constructor(stateDir: string, ownNames: OwnNames, dev: boolean) {
    this.tokenFile = join(stateDir, TOKEN_FILE);
    this.#token = ensureToken(this.tokenFile);
    this.oneTimeTokens = new OneTimeTokens(this.#token);
    this.#lesserTokens = new Map(
      Object.entries(LESSER_TOKEN_FILES).map(([audience, name]) => [audience, ensureToken(join(stateDir, name))]),
    );
    this.#ownNames = ownNames;
    this.#localCallers = dev && ownNames.loopbackOnly ? new LocalCallers() : undefined;
  }

  /** Rejects unless the caller may go on. */
  async admit(request: IncomingMessage, audience: Audience | undefined): Promise<void> {
    checkHost(request.headers, this.#ownNames);
    if (audience === "visitors") return;
    checkOrigin(request.headers);
    if (audience === "anyone") return;
    // A browser can give a WebSocket no header but this one.
    const [, oneTime] = /^ott\.(\S+)$/.exec(request.headers["sec-websocket-protocol"] ?? "") ?? [];
    const offered = oneTime ? (this.oneTimeTokens.redeem(oneTime) ?? oneTime) : offeredToken(request);
    if (offered) {
      const lesser = this.#lesserTokens.get(audience);
      if (isToken(offered, this.#token) || (lesser && isToken(offered, lesser))) return;
    } else if (await this.#localCallers?.isTrusted(request.socket)) return;
    const problem = offered ? "the token is wrong" : "a token is needed";
    const place = isFromThisHost(request.socket) ? this.tokenFile : `${TOKEN_FILE} in the agent's state folder`;
    throw new AccessError(403, `Permission denied: ${problem}. Set NOMAD_TOKEN to the contents of ${place}`);
  }

  /** The headers by which our own client finds the token. */
  hint(request: IncomingMessage): Record<string, string> {
    const challenge = request.headers[CHALLENGE_HEADER];
    if (typeof challenge !== "string" || !isFromThisHost(request.socket)) return {};
    return {
      [TOKEN_FILE_HEADER]: encodeURI(this.tokenFile),
      [PROOF_HEADER]: proveToken(this.#token, challenge, request.socket.localAddress, request.socket.localPort),
    };
  }
}

export function offeredToken({ headers }: IncomingMessage): string | undefined {
  return headers["x-nomad-token"]?.toString() || /^bearer\s+(.+)$/i.exec(headers.authorization ?? "")?.[1];
}
