import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { isMissing } from "../../allocdir/confined.ts";
import { AccessError } from "../../model/access-error.ts";
import { builtin } from "../../util/builtin.ts";
import { type Call, Direct } from "../route.ts";

/** The build puts the page beside the agent's own files. */
const FOLDER = new URL("ui/", import.meta.url);
const TYPES: Readonly<Record<string, string>> = {
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};
const HEADERS = {
  "X-Content-Type-Options": "nosniff",
  "Referrer-Policy": "no-referrer",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
};

/** The nonce is for the style sheets that the terminal makes. No script is ever inline. */
function policy(nonce: string): string {
  const own = ["script", "img", "connect"].map((kind) => `${kind}-src 'self'`);
  const none = ["default-src", "base-uri", "form-action", "frame-ancestors", "trusted-types"].map(
    (name) => `${name} 'none'`,
  );
  return [...none, ...own, `style-src 'self' 'nonce-${nonce}'`, "require-trusted-types-for 'script'"].join("; ");
}

export function redirect(call: Call): Direct {
  checkEnabled(call);
  return new Direct(({ url = "" }, response) => {
    response.writeHead(307, { ...HEADERS, Location: `/ui/${url.replace(/^[^?]*/, "")}` }).end();
  });
}

/** Any address but an asset's is a view, which the page itself finds. */
export function serve(call: Call): Direct {
  checkEnabled(call);
  return new Direct(async ({ url = "", headers }, response) => {
    const [, asset] = /^\/ui\/assets\/([^?]*)/.exec(url) ?? [];
    if (asset === undefined) {
      const nonce = builtin("node:crypto").randomUUID();
      const page = `${await read("index.html", "This build of the agent has no web page")}`.replace("NONCE", nonce);
      const own = { "Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": policy(nonce) };
      return void response.writeHead(200, { ...HEADERS, ...own, "Cache-Control": "no-store" }).end(page);
    }
    const [type, absent] = [TYPES[extname(asset)], "The page has no such file. Reload it, in case the agent is newer"];
    if (!type || !/^[\w-]{1,100}\.\w+$/.test(asset)) throw new AccessError(404, absent);
    const isPacked = /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/.test(`${headers["accept-encoding"]}`);
    const body = await read(`assets/${asset}${isPacked ? ".gz" : ""}`, absent);
    response.writeHead(200, {
      ...HEADERS,
      ...(isPacked && { "Content-Encoding": "gzip" }),
      "Content-Type": `${type}; charset=utf-8`,
      "Content-Length": body.length,
      // Each name holds a hash of the contents.
      "Cache-Control": "max-age=31536000, immutable",
      Vary: "Accept-Encoding",
    });
    response.end(body);
  });
}

function checkEnabled({ agent }: Call): void {
  if (!agent.config.ui.enabled)
    throw new AccessError(404, "The web page is turned off, by ui { enabled = false } in the agent's config");
}

async function read(name: string, whenAbsent: string): Promise<Buffer> {
  try {
    return await readFile(new URL(name, FOLDER));
  } catch (error) {
    throw isMissing(error) ? new AccessError(404, whenAbsent) : error;
  }
}
