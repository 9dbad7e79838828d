import type { IncomingMessage } from "node:http";
import { join } from "node:path";
import { AccessError } from "../../model/access-error.ts";
import { isFromThisHost } from "../../wire/addresses.ts";
import { CHALLENGE_HEADER, PROOF_HEADER, proveToken, TOKEN_FILE, TOKEN_FILE_HEADER } from "../../wire/token-proof.ts";
import { LocalCallers } from "./local-caller.ts";
import { checkOrigin, type OwnNames } from "./origin.ts";
import { ensureToken, isToken } from "./token.ts";

/** Who may call a route, besides the holder of the API's token. */
export type Audience = "anyone" | "scrapers" | "proxies" | "successors";

/** Each opens only the routes of its audience. */
const LESSER_TOKEN_FILES = { scrapers: "metrics.token", proxies: "services.token" } as const;

/** Decides who is let in. */
export class Gate {
  readonly tokenFile: string;
  readonly #token: string;
  readonly #lesserTokens: ReadonlyMap<string | undefined, string>;
  readonly #ownNames: OwnNames;
  readonly #localCallers: LocalCallers | undefined;

  constructor(stateDir: string, ownNames: OwnNames, dev: boolean) {
    this.tokenFile = join(stateDir, TOKEN_FILE);
    this.#token = ensureToken(this.tokenFile);
    this.#lesserTokens = new Map(
      Object.entries(LESSER_TOKEN_FILES).map(([audience, name]) => [audience, ensureToken(join(stateDir, name))]),
    );
    this.#ownNames = ownNames;
    this.#localCallers = dev && ownNames.loopbackOnly ? new LocalCallers() : undefined;
  }

  /** Rejects unless the caller may go on. */
  async admit(request: IncomingMessage, audience: Audience | undefined): Promise<void> {
    checkOrigin(request.headers, this.#ownNames);
    if (audience === "anyone") return;
    const offered = offeredToken(request);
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
