export interface ImageReference {
  /** With no tag or digest. */
  readonly repository: string;
  /** A tag, or a digest such as `sha256:…`. */
  readonly version: string;
  /** The registry's host, `docker.io` where the name has none. */
  readonly registry: string;
}

export function parseReference(name: string): ImageReference {
  const [tagged = "", digest] = name.split("@");
  const [, repository = tagged, tag = "latest"] = /^(.*):([\w.-]+)$/.exec(tagged) ?? [];
  const [first = "", ...rest] = repository.split("/");
  const isHost = rest.length > 0 && (/[.:]/.test(first) || first === "localhost");
  return { repository, version: digest ?? tag, registry: isHost ? registryOf(first) : "docker.io" };
}

/** The host in a key of Docker's `config.json`, such as `https://index.docker.io/v1/`. */
export function registryOf(address: string): string {
  const [host = ""] = address.replace(/^https?:\/\//, "").split("/");
  return host.replace(/^(index|registry-1)\.(?=docker\.io$)/, "");
}
