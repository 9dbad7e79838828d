import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { AccessError } from "../../model/access-error.ts";
import { isLoopback } from "../../wire/addresses.ts";

/** What the agent may be called. A web page can point a name of its own at our address, but cannot forge one of these. */
export interface OwnNames {
  readonly loopbackOnly: boolean;
  hasName(name: string): boolean;
}

export function checkHost({ host = "" }: IncomingHttpHeaders, ownNames: OwnNames): void {
  const [, bracketed, bare] = /^(?:\[([\da-f:.]+)\]|([\w.-]+?)\.?)(?::\d+)?$/.exec(host.toLowerCase()) ?? [];
  const name = bracketed ?? bare ?? "";
  const ours = isIP(name) ? !ownNames.loopbackOnly || isLoopback(name) : name === "localhost" || ownNames.hasName(name);
  if (!ours) {
    throw new AccessError(
      403,
      `Permission denied: the Host "${host}" is foreign. Use the agent's address, its node's name, or a name in its TLS certificate`,
    );
  }
}

/** Refuses a request that another site's page may have made. */
export function checkOrigin(headers: IncomingHttpHeaders): void {
  const { host = "", origin } = headers;
  const foreignOrigin = origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`;
  // A browser sends no Origin for an image or a script, but it does send this.
  const fromPage = !["none", "same-origin", undefined].includes(headers["sec-fetch-site"]?.toString());
  if (foreignOrigin || fromPage) {
    throw new AccessError(403, "Permission denied: the Origin is foreign, and web pages may not use this API");
  }
}
