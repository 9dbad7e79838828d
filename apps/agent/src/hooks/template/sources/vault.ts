import { FunctionError, type Functions, func, Struct, typed, type Value, variadic } from "@cgwarden/gotemplate";
import { ExactNumber, exactData } from "../../../external/vault/exact-data.ts";
import { parseVaultPath } from "../../../model/vault-path.ts";
import type { VaultAnswer, VaultAuth, VaultQuery } from "../../../ports/vault.ts";
import type { Rendering } from "./source.ts";

/** consul-template's names, for events. */
const NAMES = { read: "vault.read", list: "vault.list", write: "vault.write", issue: "vault.pki" } as const;

export function vaultFunctions(rendering: Rendering): Functions {
  function ask(kind: VaultQuery["kind"], written: string, pairs?: readonly string[]): VaultAnswer | undefined {
    const { scope, additions } = rendering;
    const { vault } = additions;
    if (!vault) throw new FunctionError('the task has no token for Vault. Give it a "vault" block');
    if (/^[\s/]*(\?|$)/.test(written)) throw new FunctionError("the path is empty");
    const query = { kind, ...parseVaultPath(written), data: pairs && dataOf(pairs) };
    return rendering.read<VaultAnswer>({
      name: `${NAMES[kind]}(${query.path}${query.parameters ? `?${query.parameters}` : ""})`,
      sharedBy: JSON.stringify([scope.allocation.ID, scope.task.Name, query.data]),
      source: "vault",
      next: (previous, signal) => vault.ask(query, previous?.index ?? 0, signal),
    });
  }

  return {
    secret: variadic([], "string", ([path, ...pairs]) => {
      if (path === undefined) return undefined;
      const answer = pairs.length > 0 ? ask("write", path, pairs) : ask("read", path);
      return answer?.reply && secretOf(answer);
    }),
    secrets: func(["string"], (path) => {
      const keys = path === "" ? undefined : ask("list", path)?.reply?.data?.keys;
      return strings(Array.isArray(keys) ? keys.map(String).sort() : undefined);
    }),
    pkiCert: variadic([], "string", ([path, ...pairs]) => {
      const data = path === undefined ? undefined : ask("issue", path, pairs)?.reply?.data;
      return data ? certificateOf(data) : undefined;
    }),
  };
}

/** In the order of their keys, so that two calls with the same pairs are one write. */
function dataOf(pairs: readonly string[]): Record<string, string> {
  const entries = pairs.filter(Boolean).map((pair): [string, string] => {
    const at = pair.indexOf("=");
    if (at < 0) throw new FunctionError('each argument after the path must be like "key=value"');
    return [pair.slice(0, at).trim(), pair.slice(at + 1).trim()];
  });
  return Object.fromEntries([...new Map(entries)].sort(([one], [other]) => (one < other ? -1 : 1)));
}

function secretOf(answer: VaultAnswer): Struct {
  const { request_id = "", lease_id = "", lease_duration = 0, renewable = false, warnings, auth } = answer.reply ?? {};
  const data = exactData(answer);
  return new Struct("*dependency.Secret", {
    RequestID: request_id,
    LeaseID: lease_id,
    LeaseDuration: BigInt(lease_duration),
    Renewable: renewable,
    Data: data ? valueFrom(data) : typed("map[string]interface {}", new Map(), { isNil: true }),
    Warnings: strings(warnings),
    Auth: auth ? authOf(auth) : nilPointer("SecretAuth"),
    WrapInfo: nilPointer("SecretWrapInfo"),
  });
}

function authOf({ client_token, accessor = "", policies, metadata, lease_duration, renewable }: VaultAuth): Struct {
  return new Struct("*dependency.SecretAuth", {
    ClientToken: client_token,
    Accessor: accessor,
    Policies: strings(policies),
    Metadata: typed("map[string]string", new Map(Object.entries(metadata ?? {})), { isNil: !metadata }),
    LeaseDuration: BigInt(lease_duration),
    Renewable: renewable,
  });
}

function certificateOf({ certificate, private_key, issuing_ca, ca_chain }: Readonly<Record<string, unknown>>): Struct {
  // With `format=pem_bundle`, a field holds several.
  const blocks = (text: unknown): string[] =>
    (`${text}`.match(/-----BEGIN[^-]+-----[\s\S]+?-----END[^-]+-----/g) ?? []).map((block) => `${block}\n`);
  const chain = [...new Set([issuing_ca, ca_chain].flat().flatMap(blocks))];
  const fields = {
    Cert: blocks(certificate).find((block) => block.startsWith("-----BEGIN CERTIFICATE")) ?? "",
    Key: blocks(private_key)[0] ?? "",
    CA: chain[0] ?? "",
    CAChain: strings(chain),
  };
  const pems: Struct = new Struct("dependency.PemEncoded", fields, { Data: func([], () => pems) });
  return pems;
}

/** False, and printed as `<nil>`, where plain `null` would be `<no value>`. */
function nilPointer(type: string): Value {
  return typed(`*dependency.${type}`, [], { isNil: true, methods: { String: func([], () => "<nil>") } });
}

function strings(list: readonly string[] | null | undefined): Value {
  return typed("[]string", [...(list ?? [])], { isNil: !list?.length });
}

function valueFrom(json: unknown): Value {
  if (json instanceof ExactNumber) {
    if (/^-?\d+$/.test(json.digits)) return BigInt(json.digits);
    // It prints as it was written, where a float would get an exponent.
    const digits = func([], () => json.digits);
    return new Struct("json.Number", {}, { String: digits, MarshalJSON: digits });
  }
  if (Array.isArray(json)) return json.map(valueFrom);
  if (typeof json !== "object" || json === null) return json as Value;
  return new Map(Object.entries(json).map(([key, item]) => [key, valueFrom(item)]));
}
