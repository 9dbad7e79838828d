// nomad: 1.7.7 1.11.3
// timeout: 600
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { run, tempDir, waitFor } from "@cgwarden/vm/host";
import { ClientNode, jobFile } from "./client-node.ts";
import { Servers } from "./servers.ts";

async function makeCertificates(program: string): Promise<(role: string) => string> {
  const cwd = tempDir();
  for (const args of ["ca create", "cert create -server", "cert create -client"]) {
    const result = await run([program, "tls", ...args.split(" ")], { cwd });
    assert.equal(result.code, 0, result.output);
  }
  return (role) => `tls {
    rpc                    = true
    verify_server_hostname = true
    ca_file                = "${cwd}/nomad-agent-ca.pem"
    cert_file              = "${cwd}/global-${role}-nomad.pem"
    key_file               = "${cwd}/global-${role}-nomad-key.pem"
  }`;
}

for (const version of ["1.7.7", "1.11.3"]) {
  describe(`Nomad ${version} with ACLs and mTLS`, () => {
    const hasIdentities = version === "1.11.3";
    const servers = new Servers(version);
    const nodes: ClientNode[] = [];
    const newNode = (name: string, config: string, env = {}) => {
      const node = new ClientNode(servers, name, { config, env });
      nodes.push(node);
      return node;
    };
    let tls: (role: string) => string;
    let allocation = "";
    let policies = 0;

    async function tokenFor(capabilities: string[], { byRole = false } = {}): Promise<string> {
      const Name = `policy-${++policies}`;
      const Rules = `namespace "def*" { capabilities = ${JSON.stringify(["read-job", ...capabilities])} }`;
      await servers.api(`acl/policy/${Name}`, { Name, Rules });
      if (byRole) await servers.api("acl/role", { Name, Policies: [{ Name }] });
      const link = byRole ? { Roles: [{ Name }] } : { Policies: [Name] };
      return (await servers.api("acl/token", { Type: "client", ...link })).SecretID;
    }

    /** Which of exec, logs and files work with that token. Each of the others must be refused for its rights. */
    async function allowed(token: string): Promise<string[]> {
      const commands = {
        exec: ["exec", "-t=false", allocation, "/bin/echo", "hello"],
        logs: ["logs", allocation],
        files: ["fs", allocation, "alloc/logs/work.stdout.0"],
      };
      const working = [];
      for (const [name, args] of Object.entries(commands)) {
        const result = await servers.attempt(["alloc", ...args], { env: { NOMAD_TOKEN: token } });
        if (result.stdout === "hello\n") working.push(name);
        else assert.match(result.stderr, /Permission denied/, `${name}: ${result.output}`);
      }
      return working;
    }

    before(async () => {
      tls = await makeCertificates(servers.program);
      const strict = hasIdentities ? 'server { client_introduction { enforcement = "strict" } }' : "";
      await servers.start({ config: `${tls("server")}\nacl { enabled = true }\n${strict}` });
      servers.token = (await waitFor(() => servers.api("acl/bootstrap", {}))).SecretID;
      const env = { NOMAD_CLIENT_INTRO_TOKEN: "" };
      if (hasIdentities) {
        await servers.api("node/pool/short", { Name: "short", NodeIdentityTTL: "6s" });
        const introduce = () => servers.api("acl/identity/client-introduction-token", { NodeName: "trusted" });
        env.NOMAD_CLIENT_INTRO_TOKEN = (await waitFor(introduce)).JWT;
      }
      // The node's own file does not turn ACLs on: it must enforce them all the same.
      await newNode("trusted", tls("client"), env).join();
      await servers.submit(jobFile("web", { script: "echo hello; exec sleep 900" }));
      allocation = (await servers.allocations("web", "running", 1))[0].ID;
    });
    after(() => Promise.all([...nodes.map((node) => node.destroy()), servers.stop()]));

    test("a management token may do everything", async () => {
      assert.deepEqual(await allowed(servers.token), ["exec", "logs", "files"]);
    });

    test("a token without the right is refused for exec, logs and files", async () => {
      assert.deepEqual(await allowed(await tokenFor([])), []);
    });

    test("exec on raw_exec needs alloc-node-exec, which only the node checks", async () => {
      assert.deepEqual(await allowed(await tokenFor(["alloc-exec", "read-logs"])), ["logs"]);
      assert.deepEqual(await allowed(await tokenFor(["alloc-exec", "alloc-node-exec"], { byRole: true })), ["exec"]);
    });

    test("a node without a certificate, or with another authority's, does not join and says why", async () => {
      const foreign = await makeCertificates(servers.program);
      await (await newNode("plain", "").start()).waitForOutput(/require TLS/);
      await (await newNode("foreign", foreign("client")).start()).waitForOutput(/certificate/);
      assert.equal((await servers.api("nodes")).length, 1);
    });

    if (!hasIdentities) return;

    test("a node without an introduction token is refused and says why", async () => {
      await (await newNode("stranger", tls("client")).start()).waitForOutput(/introduction token/);
      assert.equal((await servers.api("nodes")).length, 1);
    });

    test("the node adopts a renewed identity", async () => {
      const [node] = nodes;
      const identity = async () => (await servers.api(`client/identity?node_id=${node.id}`)).Claims.jti;
      const first = await identity();
      assert.ok(first);
      await servers.nomad(["node", "identity", "renew", node.id]);
      await waitFor(async () => (await identity()) !== first);
    });

    test("an identity is renewed as it runs out, and the node stays ready", async () => {
      const { JWT } = await servers.api("acl/identity/client-introduction-token", { NodePool: "short" });
      const node = newNode("brief", `${tls("client")}\nclient { node_pool = "short" }`, {
        NOMAD_CLIENT_INTRO_TOKEN: JWT,
      });
      await node.join();
      const seen = new Set();
      const identity = async () => (await servers.api(`client/identity?node_id=${node.id}`)).Claims.jti;
      await waitFor(async () => seen.add(await identity()).size > 3, { intervalMs: 1000 });
      assert.equal((await servers.api(`node/${node.id}`)).Status, "ready");
    });
  });
}
