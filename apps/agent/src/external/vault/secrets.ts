import { posix } from "node:path";
import type { VaultAnswer, VaultQuery } from "../../ports/vault.ts";
import { isRefusal, type VaultClient, VaultError, type VaultRequest } from "./client.ts";

export interface Fetched extends VaultAnswer {
  /** It comes from a key/value engine, where a lease is only a hint of when to look again. */
  readonly isStatic: boolean;
}

interface Mount {
  readonly path?: string;
  readonly type?: string;
  readonly options?: { readonly version?: string } | null;
}

const VERBS = { read: "read", write: "write to", issue: "get a certificate from", list: "list" } as const;

/** Asks Vault once. In version 2 of the key/value engine, a path may leave out its `data/` or `metadata/`. */
export async function fetchSecret(
  client: VaultClient,
  { kind, path, parameters, data }: VaultQuery,
  caller: Pick<VaultRequest, "token" | "signal">,
): Promise<Fetched> {
  const request = { ...caller, purpose: `${VERBS[kind]} ${path}` };
  const mount = kind === "issue" ? {} : await mountOf(client, path, request);
  const isStatic = mount.type === "kv" || mount.type === "generic";
  const isVersioned = isStatic && mount.options?.version === "2";
  const target = isVersioned ? versionedPath(path, mount.path ?? "", client.namespace, kind === "list") : path;
  if (kind === "list") {
    const listing = await client.call("GET", `${target}/`, { ...request, query: "list=true" }).catch((error) => {
      if (error instanceof VaultError && error.status === 404) return { reply: undefined, text: "" };
      throw error;
    });
    return { ...withoutRequestId(listing), isStatic };
  }
  const answer = await (kind === "read"
    ? client.call("GET", target, { ...request, query: parameters })
    : client.call("PUT", target, { ...request, body: isVersioned ? { data } : data }));
  if (!answer.reply && kind !== "write")
    throw new VaultError(`cannot ${request.purpose}: Vault at ${client.address} has no secret there`, 404);
  return { ...(isStatic ? withoutRequestId(answer) : answer), isStatic };
}

/** So that a secret which has not changed gives an equal answer, and wakes no template. */
function withoutRequestId({ reply, text }: VaultAnswer): VaultAnswer {
  return { reply: reply && { ...reply, request_id: "" }, text: text.replace(reply?.request_id ?? "", "") };
}

/** A token may be denied this and still be allowed the secret, whose path is then taken as written. */
async function mountOf(client: VaultClient, path: string, request: VaultRequest): Promise<Mount> {
  try {
    return (await client.call<{ data?: Mount }>("GET", `sys/internal/ui/mounts/${path}`, request)).reply?.data ?? {};
  } catch (error) {
    if (isRefusal(error)) return {};
    throw error;
  }
}

function versionedPath(path: string, mountPath: string, namespace: string, isList: boolean): string {
  // Vault may name the mount with the namespace that the request's header gave.
  const within = `${namespace.replace(/\/$/, "")}/`;
  const isAbsolute = !`${path}/`.startsWith(mountPath) && mountPath.startsWith(within);
  const mount = isAbsolute ? mountPath.slice(within.length) : mountPath;
  const rest = path.slice(mount.length);
  const isExplicit = isList ? /^metadata(\/|$)/.test(rest) : /^(data|metadata|subkeys)\//.test(rest);
  return isExplicit ? path : posix.join(mount, isList ? "metadata" : "data", rest);
}
