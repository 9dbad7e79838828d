import { execFile } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { startApi } from "../../src/api/server.ts";
import { ApiClient } from "../../src/cli/remote/api-client.ts";
import { defaultAgentConfig } from "../../src/config/agent-config.ts";
import { issue } from "../support/certificates.ts";
import { shellJob, startTestAgent } from "./harness.ts";

test("only health is open; all else needs the token, in either header", async () => {
  const { call, token, context } = await startTestAgent();
  expect((await call("GET agent/health", undefined, {})).status).toBe(200);
  for (const route of ["GET jobs", "GET metrics", "GET agent/self", "GET no/such/route", "DELETE job/x"]) {
    expect(await call(route, undefined, {})).toMatchObject({
      status: 403,
      text: expect.stringContaining("NOMAD_TOKEN"),
    });
  }
  const wrong = await call("PUT jobs", { Job: shellJob("j", "true") }, { "X-Nomad-Token": `${token.slice(0, -1)}!` });
  expect(wrong).toMatchObject({ status: 403, text: expect.stringContaining("the token is wrong") });
  expect(context.state.jobs()).toEqual([]);
  expect((await call("GET jobs", undefined, { Authorization: `Bearer ${token}` })).status).toBe(200);
  expect((await call("GET agent/self")).text).not.toContain(token);
});

test("the metrics token reads metrics and nothing else", async () => {
  const { call, context } = await startTestAgent();
  const headers = { Authorization: `Bearer ${readFileSync(join(context.stateDir, "metrics.token"), "utf8").trim()}` };
  expect((await call("GET metrics", undefined, headers)).status).toBe(200);
  expect((await call("GET jobs", undefined, headers)).status).toBe(403);
});

test("the token is private and outlasts a restart; one that is open to others or empty stops the start", async () => {
  const { tokenFile, token, context } = await startTestAgent();
  expect(statSync(tokenFile).mode & 0o777).toBe(0o600);
  await (await startApi(context)).close();
  expect(readFileSync(tokenFile, "utf8").trim()).toBe(token);
  writeFileSync(tokenFile, "\n");
  await expect(startApi(context)).rejects.toThrow("at least 16");
  chmodSync(tokenFile, 0o644);
  await expect(startApi(context)).rejects.toThrow("open to other users");
});

test("with --dev the agent's own user needs no token, from any process, but a wrong one is still wrong", async () => {
  const { call, url } = await startTestAgent({ context: { dev: true } });
  expect((await call("GET jobs", undefined, {})).status).toBe(200);
  expect((await call("GET jobs", undefined, { "X-Nomad-Token": "stale" })).status).toBe(403);
  const script = `require("http").get("${url}/v1/jobs", (reply) => console.log(String(reply.resume().statusCode)))`;
  expect((await promisify(execFile)(process.execPath, ["-e", script])).stdout).toBe("200\n");
});

test("with ACLs on, --dev waives nothing", async () => {
  const { call } = await startTestAgent({ config: { acl: { enabled: true } }, context: { dev: true } });
  expect((await call("GET jobs", undefined, {})).status).toBe(403);
});

test.each([
  [{ Host: "attacker.example" }, 403],
  [{ Host: "127.0.0.1.attacker.example:4646" }, 403],
  [{ Host: "localhost@attacker.example" }, 403],
  [{ Host: "192.0.2.1" }, 403],
  [{ Origin: "http://attacker.example" }, 403],
  [{ Origin: "http://127.0.0.1:1" }, 403],
  [{ Origin: "null" }, 403],
  [{ "Sec-Fetch-Site": "cross-site" }, 403],
  [{ Host: "LOCALHOST:14646" }, 200],
  [{ Host: "[::1]:4646", Origin: "http://[::1]:4646" }, 200],
  [{ Host: "node-one", "Sec-Fetch-Site": "none" }, 200],
])("with the headers %j, a request gets %i, token or not", async (headers, status) => {
  const { call, token } = await startTestAgent({ context: { dev: true } });
  expect((await call("GET jobs", undefined, headers)).status).toBe(status);
  expect((await call("GET jobs", undefined, { ...headers, "X-Nomad-Token": token })).status).toBe(status);
});

test("a WebSocket is guarded like any request", async () => {
  const { call, token } = await startTestAgent();
  const upgrade = { Connection: "Upgrade", Upgrade: "websocket" };
  const exec = async (headers) =>
    (await call("GET client/allocation/x/exec", undefined, { ...upgrade, ...headers })).status;
  expect(await exec({})).toBe(403);
  expect(await exec({ "X-Nomad-Token": token, Origin: "http://attacker.example" })).toBe(403);
  expect(await exec({ "X-Nomad-Token": token })).toBe(404);
});

test("our client finds the token, but never gives it to a server that relays the agent's answers", async () => {
  const { url, port, token } = await startTestAgent();
  expect(await new ApiClient({ address: url }, {}).get("jobs")).toEqual([]);

  const heard = [];
  const relay = createServer(({ url: path, headers }, response) => {
    heard.push(headers);
    request({ port, host: "127.0.0.1", path, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    ).end();
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void relay.close().closeAllConnections());
  await expect(new ApiClient({ address: `127.0.0.1:${relay.address().port}` }, {}).get("jobs")).rejects.toThrow(
    "Permission denied",
  );
  expect(heard).toHaveLength(1);
  expect(JSON.stringify(heard)).not.toContain(token);
});

function pemFiles() {
  const folder = mkdtempSync(join(tmpdir(), "tls-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const save = ({ name, cert, key }) => {
    writeFileSync(join(folder, `${name}.pem`), cert);
    writeFileSync(join(folder, `${name}.key`), key);
    return { certFile: join(folder, `${name}.pem`), keyFile: join(folder, `${name}.key`) };
  };
  const ca = issue("ca");
  const tls = {
    ...defaultAgentConfig.tls,
    http: true,
    caFile: save(ca).certFile,
    ...save(issue("client.global.nomad", ca)),
  };
  return { tls, operator: save(issue("operator", ca)), stranger: save(issue("stranger", issue("other-ca"))) };
}

test("with TLS the client checks the agent's certificate", async () => {
  const { tls } = pemFiles();
  const { url } = await startTestAgent({ config: { tls } });
  const env = { NOMAD_ADDR: url, NOMAD_CACERT: tls.caFile, NOMAD_TLS_SERVER_NAME: "client.global.nomad" };
  expect(await new ApiClient({}, env).get("jobs")).toEqual([]);
  await expect(new ApiClient({}, { NOMAD_ADDR: url }).get("jobs")).rejects.toThrow("NOMAD_CACERT");
  await expect(new ApiClient({ address: url.replace("https", "http") }, {}).get("jobs")).rejects.toThrow("https");
});

test("with verify_https_client a caller needs a certificate from the CA, and the token too", async () => {
  const { tls, operator, stranger } = pemFiles();
  const { url, token } = await startTestAgent({ config: { tls: { ...tls, verifyHttpsClient: true } } });
  const as = ({ certFile, keyFile }, offered = token) =>
    new ApiClient(
      { address: url, token: offered, caCert: tls.caFile, clientCert: certFile, clientKey: keyFile },
      {},
    ).get("jobs");
  expect(await as(operator)).toEqual([]);
  await expect(as(operator, "wrong")).rejects.toThrow("Permission denied");
  for (const identity of [stranger, {}]) await expect(as(identity)).rejects.toThrow("NOMAD_CLIENT_CERT");
});

test("a key that does not fit, a missing file or a busy port stops the start with the reason", async () => {
  const { tls, operator } = pemFiles();
  const { context, port } = await startTestAgent();
  const start = (changes) => startApi({ ...context, config: { ...context.config, ...changes } });
  await expect(start({ tls: { ...tls, keyFile: operator.keyFile } })).rejects.toThrow("cannot use the certificate");
  await expect(start({ tls: { ...tls, certFile: `${tls.certFile}.gone` } })).rejects.toThrow("cannot read cert_file");
  await expect(start({ http: { address: "127.0.0.1", port } })).rejects.toThrow("has that port");
});
