import { posix } from "node:path";
import { type Functions, fromBytes, func, type GoMap, toBytes } from "@cgwarden/gotemplate";
import { asText, fail, ofText, sprig } from "./support.ts";

const clean = (path: string): string => posix.normalize(path).replace(/(?<=.)\/$/s, "");
const base = ofText((path) => posix.basename(path) || (path ? "/" : "."));
const dir = ofText((path) => clean(path.slice(0, path.lastIndexOf("/") + 1)));
const ext = ofText((path) => /\.[^./]*$/.exec(path)?.[0] ?? "");
const isAbs = func(["string"], (path) => path.startsWith("/"));

function unescaped(text: string): string {
  if (/%(?![\da-f]{2})/i.test(text)) fail("the URL has a bad escape");
  const bytes = toBytes(text).toString("latin1");
  const plain = bytes.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return fromBytes(Buffer.from(plain, "latin1"));
}

function escaped(text: string, kept: string): string {
  return toBytes(text)
    .toString("latin1")
    .replace(/[^\w.~$&+,;=-]/g, (byte) =>
      kept.includes(byte) ? byte : `%${Buffer.from(byte, "latin1").toString("hex").toUpperCase()}`,
    );
}

/** The name and the password, each escaped anew. */
const userinfoOf = (text: string): string => text.replace(/^[^:]+|(?<=:).+/gs, (part) => escaped(unescaped(part), ""));

/** Go's `url.Parse` keeps what `URL` would tidy, such as a default port, and takes a bare path. */
function urlParse(url: string): GoMap {
  const [, scheme = "", authority, rest = "", query = "", fragment = ""] =
    /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is.exec(url) ?? [];
  const at = authority?.lastIndexOf("@") ?? -1;
  const host = authority?.slice(at + 1) ?? "";
  const [, bracketed, bare] = /^(?:\[(.*)\]|([^ :]*))(?::\d*)?$/.exec(host) ?? fail("the URL has a bad host or port");
  const isRootless = authority === undefined && !rest.startsWith("/");
  if (/\p{Cc}/u.test(url) || (isRootless && !scheme && /^[^/]*:/.test(rest))) fail("the text is not a URL");
  const isOpaque = isRootless && scheme !== "";
  return new Map(
    Object.entries({
      scheme: scheme.toLowerCase(),
      userinfo: userinfoOf(authority?.slice(0, Math.max(at, 0)) ?? ""),
      host,
      hostname: bracketed ?? bare,
      opaque: isOpaque ? rest : "",
      path: isOpaque ? "" : unescaped(rest),
      query,
      fragment: unescaped(fragment),
    }),
  );
}

const urlJoin = func(["map"], (parts, run) => {
  const part = (name: string): string => asText(parts.get(name) ?? "");
  run.spend((part("path").length + part("fragment").length + part("userinfo").length + part("host").length) / 4);
  const [scheme, host, user, path] = [part("scheme"), part("host"), userinfoOf(part("userinfo")), part("path")];
  const authority = host || user || (scheme && path) ? `//${user && `${user}@`}${escaped(host, ":[]")}` : "";
  const rest = part("opaque") || authority + (host && path && !path.startsWith("/") ? "/" : "") + escaped(path, "/:@");
  const [query, fragment] = [part("query"), escaped(part("fragment"), "/:@?!()*")];
  return `${scheme && `${scheme}:`}${rest}${query && `?${query}`}${fragment && `#${fragment}`}`;
});

export const functions: Functions = sprig({
  ...{ base, dir, ext, isAbs, clean: ofText(clean) },
  ...{ osBase: base, osDir: dir, osExt: ext, osIsAbs: isAbs, osClean: ofText(clean) },
  urlParse: ofText(urlParse),
  urlJoin,
});
