// ci: v2
// full: v1
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { cli, type Running, run, start, tempDir } from "@cgwarden/vm/guest";
import { Client, keeperPids, shellJob } from "../service/agent-support.ts";

const dataDir = tempDir();
const client = new Client(dataDir);
const tokenFile = join(dataDir, "client/api.token");
const keeperSocket = join(dataDir, "client/keeper/socket");
const ASK_API = "wget -qO- http://127.0.0.1:4646/v1/regions 2>&1; echo";
let agent: Running;

before(async () => {
  // The worst case: the data folder is bound into exec tasks, and the operator has exported a token.
  const binds = ["/bin", "/etc", "/lib", "/lib64", "/usr"].map((path) => `"${path}" = "${path}"`);
  const config = tempDir({
    "agent.hcl": `client {
      options    = { "user.denylist" = "" }
      chroot_env = { ${binds.join(", ")}, "${dataDir}" = "/agent" }
    }`,
  });
  agent = start([cli, "agent", "--dev", "--config", config, "--data-dir", dataDir], {
    env: { NOMAD_TOKEN: "exported" },
  });
  await agent.waitForOutput(/agent ready/);
});
after(() => agent.stop());

async function outputOf(name: string, script: string, task: object): Promise<string> {
  const job = shellJob(name, `exec 2>&1; ${script}; true`, { type: "batch" }) as {
    TaskGroups: [{ Tasks: [{ Config: object }] }];
  };
  const [plain] = job.TaskGroups[0].Tasks;
  Object.assign(plain, task, { Config: { ...plain.Config, ...(task as { Config?: object }).Config } });
  await client.submit(job);
  const { ID } = await client.waitForStatus(name, "complete");
  return readFileSync(join(dataDir, "alloc", ID, "alloc/logs/t.stdout.0"), "utf8");
}

/** Prints a line for each of the agent's private things that the task can see. */
function lookAround(): string {
  const roots = ["", ...[agent.pid, ...keeperPids()].map((pid) => `/proc/${pid}/root`)];
  const paths = roots.flatMap((root) => [root + tokenFile, root + keeperSocket]);
  paths.push("/agent/client");
  return `for path in ${paths.join(" ")}; do [ -e $path ] && echo "sees $path"; done; echo "token=$NOMAD_TOKEN"; ${ASK_API}`;
}

test("with --dev, root on the host is let in, and sees what the tasks below must not", async () => {
  const output = await outputOf("trusted", lookAround(), {});
  assert.equal(output.match(/^sees /gm)?.length, 6, output);
  assert.match(output, /\["global"\]/);
  assert.ok(existsSync(keeperSocket));
});

const untrusted = {
  "another user's raw_exec task": { User: "nobody" },
  "an exec task": { Driver: "exec" },
  "an exec task that runs as root": { Driver: "exec", User: "root" },
  "an exec task that runs as root among the host's pids": {
    Driver: "exec",
    User: "root",
    Config: { pid_mode: "host" },
  },
};
for (const [count, [who, task]] of Object.entries(untrusted).entries()) {
  test(`${who} reaches neither the token, the keeper's socket nor the API`, async () => {
    const output = await outputOf(`untrusted${count}`, lookAround(), task);
    assert.match(output, /^token=\n.*403 Forbidden\n+$/);
  });
}

test("our client, run by another user, is told where the token is and not given it", async () => {
  const { code, output } = await run([cli, "job", "status"], { uid: 65534, gid: 65534 });
  assert.equal(code, 1);
  assert.match(output, new RegExp(`Permission denied.*${tokenFile}`));
});

test("bad requests get an answer or a time-out, change nothing and hold up no one", async () => {
  const opening = "PUT /v1/jobs HTTP/1.1\r\nHost: localhost\r\n";
  const send = async (text: string, vanish = false): Promise<string> => {
    const socket = connect(4646, "127.0.0.1");
    socket.write(text, () => vanish && socket.resetAndDestroy());
    const [answer] = await once(socket, vanish ? "close" : "data");
    socket.destroy();
    return String(answer);
  };
  const withBody = (body: string, header = ""): string =>
    `${opening}${header}Content-Length: ${body.length}\r\n\r\n${body}`;
  const valid = JSON.stringify({ Job: shellJob("unwanted", "true") });
  const jobs = await client.call("jobs");
  let stalledAnswers = 0;
  const stalled = send(opening).finally(() => stalledAnswers++);
  await send(withBody(`${valid} `).slice(0, -1), true);
  assert.match(await send(withBody("{")), /^HTTP\/1.1 400 .*not valid JSON/s);
  assert.match(await send(`${opening}Content-Length: 99999999\r\n\r\n`), /^HTTP\/1.1 413 .*over the limit/s);
  assert.match(await send(withBody('{"Job":{"ID":"empty"}}')), /^HTTP\/1.1 400 .*group/s);
  assert.match(await send(withBody(valid, "X-Nomad-Token: wrong\r\n")), /^HTTP\/1.1 403 .*token is wrong/s);
  assert.equal(stalledAnswers, 0);
  assert.match(await stalled, /^HTTP\/1.1 408/);
  assert.deepEqual(await client.call("jobs"), jobs);
});
