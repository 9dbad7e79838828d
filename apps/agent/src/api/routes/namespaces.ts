import { AccessError } from "../../model/access-error.ts";
import type { Named } from "../registry.ts";
import type { Call } from "../route.ts";
import { applyNamed, deleteNamed, listNamed, type Rules, readNamed } from "./named.ts";

export const NAMESPACES: Rules = {
  kind: "namespaces",
  noun: "namespace",
  validName: /^[a-zA-Z0-9-]{1,128}$/,
  nameRule: "a namespace has at most 128 letters, digits and dashes",
  implied({ state }) {
    const inUse = state.jobs().filter(({ Status }) => Status !== "dead");
    return new Map(inUse.map(({ Namespace }) => [Namespace, "Not applied, but has jobs"])).set(
      "default",
      "Default shared namespace",
    );
  },
  unsupported: {
    Quota: "quota",
    Capabilities: "capabilities",
    NodePoolConfiguration: "node_pool_config",
    VaultConfiguration: "vault",
    ConsulConfiguration: "consul",
  },
};

export async function listNamespaces(call: Call): Promise<object[]> {
  return (await listNamed(call, NAMESPACES)).map(wireNamespace);
}

export function readNamespace(call: Call): object {
  return wireNamespace(readNamed(call, NAMESPACES));
}

export function applyNamespace(call: Call): Promise<void> {
  return applyNamed(call, NAMESPACES);
}

export async function deleteNamespace(call: Call): Promise<void> {
  const { Name } = readNamed(call, NAMESPACES);
  if (Name === "default") throw new AccessError(400, "can not delete default namespace");
  const variables = await call.agent.variables?.list(Name, "", { afterIndex: 0, signal: call.signal });
  if (variables?.value.length) throw new AccessError(400, `namespace "${Name}" has variables; purge them first`);
  await deleteNamed(call, NAMESPACES, ({ Namespace }) => Namespace === Name);
}

function wireNamespace(namespace: Named): object {
  return { ...namespace, Quota: "", Capabilities: null };
}
