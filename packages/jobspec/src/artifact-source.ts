import { quote } from "@cgwarden/hcl/internal";

// A source may hold credentials, so no message here quotes it.

/** An artifact's `source` and `options`, taken apart. */
export interface ArtifactSource {
  readonly protocol: "http" | "git";
  /** Without the options below. */
  readonly url: string;
  /** What follows `//`. It may have wildcards. */
  readonly subdir: string;
  /** One of `ARCHIVE_KINDS`, or none for a file that stays as it is. */
  readonly archive?: string | undefined;
  readonly filename?: string | undefined;
  readonly checksum?: Checksum | { readonly file: string } | undefined;
  readonly ref?: string | undefined;
  readonly depth?: number | undefined;
  /** In base64. */
  readonly sshKey?: string | undefined;
}

export interface Checksum {
  readonly algorithm: string;
  readonly hex: string;
}

export class BadSource extends Error {}

/** The longer endings come first. */
const ARCHIVE_KINDS = "tar.bz2 tar.gz tar.xz tar.zst tbz2 tgz txz tzst tar zip bz2 gz xz zst".split(" ");
const HEX_DIGITS = new Map(Object.entries({ md5: 32, sha1: 40, sha256: 64, sha512: 128 }));
const GIT_HOSTS = /^((?:github\.com|gitlab\.com|bitbucket\.org)\/[^/]+\/[^/]+?)(?:\.git)?(?:\/(.*))?$/s;
const GIT_SCHEMES = ["http", "https", "ssh", "git"];

/** The name of the way that `source` asks to be fetched, if cgwarden lacks it. References in it are no obstacle. */
export function unsupportedScheme(source: string): string | undefined {
  const [, forced, scheme] = /^(?:([a-z\d]+)::)?(?:([a-z][a-z\d+.-]*):\/\/)?/.exec(source.trim().toLowerCase()) ?? [];
  if (forced === "git") return scheme && !GIT_SCHEMES.includes(scheme) ? `git::${scheme}` : undefined;
  const named = [forced, scheme].find((name) => name && !["http", "https", "git"].includes(name));
  if (forced || scheme) return named;
  if (/^[^/]*\.amazonaws\.com\//.test(source)) return "s3";
  if (/^[^/]*\.googleapis\.com\//.test(source)) return "gcs";
  return /^\.{0,2}\//.test(source) ? "file" : undefined;
}

/** Reads the forms of go-getter. It throws `BadSource`. */
export function readArtifactSource(source: string, options: Readonly<Record<string, string>> = {}): ArtifactSource {
  const lacking = unsupportedScheme(source);
  if (lacking) throw new BadSource(`the scheme ${quote(lacking)} is not supported. Use http, https or git`);
  const { protocol, url, subdir } = locate(source.trim());
  for (const [name, value] of Object.entries(options)) url.searchParams.set(name, value);
  const take = (name: string): string | undefined => {
    const value = url.searchParams.get(name);
    // Any change writes the query anew, which a signed one may not survive.
    if (value !== null) url.searchParams.delete(name);
    return value || undefined;
  };
  const [archive, filename, checksum] = [archiveKind(take("archive"), url), take("filename"), take("checksum")];
  for (const [name, path] of Object.entries({ filename, 'the path after "//"': subdir }))
    if (path?.split("/").includes("..")) throw new BadSource(`${name} cannot hold ".."`);
  const ofGit = protocol === "git" ? gitOptions(take, url) : {};
  const sum = checksum?.startsWith("file:") ? { file: checksum.slice("file:".length) } : checksum;
  return {
    ...{ protocol, url: url.href, subdir, archive, filename, ...ofGit },
    checksum: typeof sum === "string" ? readChecksum(sum) : sum,
  };
}

/** Takes `sha256:HEX`, or digits alone, whose number tells the algorithm. */
export function readChecksum(text: string): Checksum {
  const [, named, hex = ""] = /^(?:([^:]*):)?(.*)$/s.exec(text.trim().toLowerCase()) ?? [];
  const algorithm = named ?? [...HEX_DIGITS].find(([, digits]) => digits === hex.length)?.[0] ?? "";
  const digits = HEX_DIGITS.get(algorithm);
  if (!digits) throw new BadSource('checksum must start with "md5:", "sha1:", "sha256:", "sha512:" or "file:"');
  if (hex.length === digits && /^[\da-f]*$/.test(hex)) return { algorithm, hex };
  throw new BadSource(`a checksum of ${algorithm} has ${digits} hexadecimal digits`);
}

function locate(source: string): { protocol: ArtifactSource["protocol"]; url: URL; subdir: string } {
  const [, forced, scheme = "", path = "", query = ""] = /^(?:(\w+)::)?(\w+:\/\/)?([^?]*)(.*)$/s.exec(source) ?? [];
  const [, base = path, subdir = ""] = /^(.*?)\/\/(.*)$/s.exec(path) ?? [];
  const [, repository, inside] = (!scheme && GIT_HOSTS.exec(base)) || [];
  const [, login, onHost] = (!scheme && /^(git@[^:/]+):\/?(.+)$/s.exec(base)) || [];
  const address = repository ? `https://${repository}.git` : login ? `ssh://${login}/${onHost}` : scheme + base;
  if (!(scheme || repository || login) || !URL.canParse(address + query)) {
    throw new BadSource(
      'the source must be like "https://host/file", "git::https://host/repo", "git@host:repo" or "github.com/owner/repo"',
    );
  }
  const url = new URL(address + query);
  const isGit = forced === "git" || !scheme || url.protocol === "git:";
  return { protocol: isGit ? "git" : "http", url, subdir: [inside, subdir].filter(Boolean).join("/") };
}

function archiveKind(asked: string | undefined, url: URL): string | undefined {
  if (asked === undefined || /^(true|t|1)$/i.test(asked))
    return ARCHIVE_KINDS.find((kind) => url.pathname.endsWith(`.${kind}`));
  if (/^(false|f|0)$/i.test(asked)) return undefined;
  if (ARCHIVE_KINDS.includes(asked)) return asked;
  throw new BadSource(`archive must be false or one of ${ARCHIVE_KINDS.join(", ")}, not ${quote(asked)}`);
}

function gitOptions(take: (name: string) => string | undefined, url: URL): Partial<ArtifactSource> {
  const [ref, depth = "0", sshKey] = ["ref", "depth", "sshkey"].map(take);
  const [other] = url.searchParams.keys();
  if (other !== undefined) throw new BadSource(`git takes the options ref, depth and sshkey, not ${quote(other)}`);
  if (ref?.startsWith("-")) throw new BadSource('ref cannot start with "-"');
  if (!/^\d{1,9}$/.test(depth)) throw new BadSource(`depth must be a whole number, not ${quote(depth)}`);
  // In a query, a plus reads as a space.
  return { ref, depth: Number(depth), sshKey: sshKey?.replaceAll(" ", "+") };
}
