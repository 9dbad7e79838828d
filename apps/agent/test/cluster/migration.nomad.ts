// nomad: 1.11.3
// timeout: 900
// Sticky and migrating data, between two nodes of ours and one real Nomad client, with ACLs and TLS on.
import assert from "node:assert/strict";
import { chmodSync, chownSync, copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { freePorts, nomadOfflineConfig, run, start, tempDir, waitFor } from "@cgwarden/vm/host";
import { ClientNode, jobFile } from "./client-node.ts";
import { Servers } from "./servers.ts";

const servers = new Servers("1.11.3");
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
const folder = tempDir();
const journal = join(folder, "journal");
const nodes: Record<string, ClientNode> = {};
const ids: Record<string, string> = {};
let theirs: ReturnType<typeof start>;

/** Notes what it inherited, adds its version, and takes a while to stop. The large file makes the move last. */
const SCRIPT = `umask 0; cd local; test -e sums || { mkdir -p d/e; head -c 300000000 /dev/urandom >../../alloc/data/big
  echo x >'d/e/é f'; ln -s e d/link; chmod 755 'd/e/é f'; cksum ../../alloc/data/big d/link/* >sums; }
  cksum ../../alloc/data/big d/link/* | cmp - sums && test -x d/e/é* && whole=whole
  trap 'sleep 2; echo stop >>${journal}; exit' INT
  echo "start $NODE $whole $(cat history)" >>${journal}; h=$(cat history); rm -f history; echo "$h$VERSION" >history
  echo hello; while :; do sleep 0.1; done`;

const job = (version: string): string =>
  jobFile("db", {
    script: SCRIPT.replaceAll("\n", ";").replaceAll(";;", ";"),
    group: "ephemeral_disk { migrate = true }",
    task: `env {\nVERSION = "${version}"\nNODE = "\${node.unique.name}"\n}`,
  });

const lines = (): string[] => (existsSync(journal) ? readFileSync(journal, "utf8").trim().split("\n") : []);

/** The last copy must have stopped before this one started. */
async function expectStart(line: string): Promise<void> {
  await waitFor(() => lines().at(-1)?.trim() === line, { timeoutMs: 120_000 }).catch(() =>
    assert.fail(
      [...lines(), ...Object.values(nodes).map((node) => node.process?.output()), theirs.output()].join("\n"),
    ),
  );
  assert.ok(
    lines().every((each, at) => each.startsWith(at % 2 === 0 ? "start" : "stop")),
    lines().join("\n"),
  );
  await servers.allocations("db", "running", 1);
  await waitFor(async () => (await servers.api("job/db/deployment")).Status !== "running");
}

async function drain(from: string, to: string): Promise<void> {
  await servers.nomad(["node", "eligibility", "-enable", ids[to]]);
  await servers.nomad(["node", "drain", "-enable", "-yes", "-detach", ids[from]]);
}

before(async () => {
  chmodSync(folder, 0o777);
  // A copy that any user can run.
  const program = join(folder, "nomad");
  copyFileSync(servers.program, program);
  for (const args of ["ca create", "cert create -server", "cert create -client"])
    assert.equal((await run([program, "tls", ...args.split(" ")], { cwd: folder, ...NOBODY })).code, 0);
  const secure = (role: string, http: boolean): string => `acl { enabled = true }
    tls {
      rpc       = true
      http      = ${http}
      ca_file   = "${folder}/nomad-agent-ca.pem"
      cert_file = "${folder}/global-${role}-nomad.pem"
      key_file  = "${folder}/global-${role}-nomad-key.pem"
    }`;
  await servers.start({ config: `${secure("server", false)}\nserver { heartbeat_grace = "5m" }` });
  servers.token = (await servers.api("acl/bootstrap", {})).SecretID;
  for (const name of ["one", "two"]) {
    nodes[name] = new ClientNode(servers, name, { config: secure("client", name === "one") });
    await nodes[name].join();
    ids[name] = nodes[name].id;
  }
  const [port] = await freePorts(1);
  const home = tempDir({
    "client.hcl": `name = "theirs"\nports { http = ${port} }\n${secure("client", true)}
      client {\nenabled = true\nservers = ["${servers.all[0]?.rpc}"]\n}`,
  });
  if (NOBODY.uid) chownSync(home, NOBODY.uid, NOBODY.gid);
  const flags = [`-config=${nomadOfflineConfig}`, `-config=${home}/client.hcl`, `-data-dir=${home}/data`];
  theirs = start([program, "agent", ...flags], { ...NOBODY, cwd: home, env: { HOME: home, TMPDIR: home } });
  const isTheirs = ({ Name, Status }) => Name === "theirs" && Status === "ready";
  ids.theirs = await waitFor(async () => (await servers.api("nodes")).find(isTheirs)?.ID, { timeoutMs: 120_000 });
  for (const name of ["two", "theirs"]) await servers.nomad(["node", "eligibility", "-disable", ids[name]]);
});

after(async () => {
  await servers.attempt(["job", "stop", "-detach", "db"]);
  await servers.allocations("db", "running", 0).catch(() => {});
  await Promise.all([theirs?.stop("SIGINT"), ...Object.values(nodes).map((node) => node.destroy())]);
  await servers.stop();
});

test("data stays across an update on one node", async () => {
  await servers.submit(job("a"));
  await expectStart("start one whole");
  await servers.submit(job("b"));
  await expectStart("start one whole a");
});

test("a drain takes it to a real Nomad client, and back to a node of ours", async () => {
  await drain("one", "theirs");
  await expectStart("start theirs whole ab");
  await drain("theirs", "two");
  await expectStart("start two whole abb");
});

test("logs still come through the servers, and the data goes to nobody without its token", async () => {
  const [{ ID }] = await servers.allocations("db", "running", 1);
  assert.equal(await servers.nomad(["alloc", "logs", ID]), "hello\n");
  const reply = await fetch(`${nodes.two.http}/v1/client/allocation/${ID}/snapshot`, {
    headers: { "X-Nomad-Token": "A".repeat(86) },
  });
  assert.equal(reply.status, 403);
});

for (const [side, from, to, history] of [
  ["receiving", "two", "one", "abbb"],
  ["sending", "one", "two", "abbbb"],
]) {
  test(`it arrives whole when the ${side} agent is killed in the middle of the move`, async () => {
    await drain(from, to);
    const arriving = `ls ${nodes[to].folder}/data/alloc/*/%arriving/alloc/data/big`;
    await waitFor(async () => (await run(["sh", "-c", arriving])).code === 0, { intervalMs: 5 });
    const victim = nodes[side === "receiving" ? to : from];
    await victim.process?.stop("SIGKILL");
    assert.equal(lines().at(-1), "stop");
    await victim.start();
    await expectStart(`start ${to} whole ${history}`);
  });
}
