import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import { serve } from "../services/support.ts";

const MOUNTS = {
  secret: { type: "kv", options: { version: "2" } },
  kv: { type: "kv", options: null },
  db: { type: "database", options: null },
};
const DENIED = [403, { errors: ["1 error occurred:\n\t* permission denied\n\n"] }];

/** The little of Vault that the agent uses. The test may change its fields. */
export async function startFakeVault(fields = {}, tls = undefined) {
  const vault = {
    ...{ isSealed: false, tokenSeconds: 3600, leaseSeconds: 3600, grantsAtMost: Number.POSITIVE_INFINITY },
    /** By the path in the API. */
    data: {},
    ...{ tokens: new Set(), leases: new Set(), logins: [], requests: [], secrets: [] },
    count: (path) => vault.requests.filter((request) => request.path === path).length,
    ...fields,
  };
  const invent = (prefix) => vault.secrets[vault.secrets.push(`${prefix}${randomUUID()}`) - 1];

  function answer(path, token, body) {
    if (path === "sys/seal-status") return [200, { version: "1.21.4", cluster_name: "fake", cluster_id: "one" }];
    if (vault.isSealed) return [503, { errors: ["Vault is sealed"] }];
    if (path === "auth/jwt-nomad/login") {
      if (body.role === "unknown") return [400, { errors: ['role "unknown" could not be found'] }];
      const client_token = invent("hvs.");
      vault.tokens.add(client_token);
      vault.secrets.push(body.jwt);
      vault.logins.push({ role: body.role, claims: JSON.parse(Buffer.from(body.jwt.split(".")[1], "base64url")) });
      return [200, { auth: { client_token, lease_duration: vault.tokenSeconds, renewable: true } }];
    }
    if (!vault.tokens.has(token)) return DENIED;
    const lease_duration = Math.min(body.increment, vault.grantsAtMost);
    if (path === "auth/token/renew-self") return [200, { auth: { client_token: token, lease_duration } }];
    if (path === "sys/leases/renew")
      return vault.leases.has(body.lease_id) ? [200, { lease_duration }] : [400, { errors: ["lease not found"] }];
    const [, mount] = /^sys\/internal\/ui\/mounts\/([^/]+)/.exec(path) ?? [];
    if (mount) return MOUNTS[mount] ? [200, { data: { path: `${mount}/`, ...MOUNTS[mount] } }] : DENIED;
    if (path === "db/creds/app") {
      const lease_id = `${path}/${randomUUID()}`;
      vault.leases.add(lease_id);
      return [200, { lease_id, lease_duration: vault.leaseSeconds, renewable: true, data: { password: invent("") } }];
    }
    const data = vault.data[path];
    if (!data) return [404, { errors: [] }];
    return [200, { data: path.startsWith("secret/data/") ? { data, metadata: { version: 1 } } : data }];
  }

  const { port } = await serve(async (request, reply) => {
    const { pathname, search } = new URL(request.url, "http://vault");
    const path = decodeURIComponent(pathname.slice("/v1/".length));
    const body = request.method === "PUT" ? await json(request) : {};
    vault.requests.push({ path, search, body, namespace: request.headers["x-vault-namespace"] });
    const [status, value] = answer(path, request.headers["x-vault-token"], body);
    reply.writeHead(status).end(JSON.stringify({ request_id: randomUUID(), ...value }));
  }, tls);
  return Object.assign(vault, { address: `${tls ? "https" : "http"}://127.0.0.1:${port}` });
}
