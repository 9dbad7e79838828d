// timeout: 900
// The last release's data folder, tasks and keeper are taken over by this build, on Node 20 and the glibc of RHEL 8.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { buildLastRelease, cli, freePorts, run, sh, start, tempDir, waitFor } from "@cgwarden/vm/host";

/** A copy of Node 20 that loads glibc 2.28, as do the programs that it starts by its own path. */
async function oldNode(): Promise<string> {
  const folder = tempDir({ "package.json": "{}" });
  const node = `node-linux-${process.arch}`;
  await sh(`cd ${folder}
    env -u npm_config_user_agent npm install --no-audit --no-fund ${node}@20 && cp node_modules/${node}/bin/node .
    micromamba create -qy -p ./conda --override-channels -c conda-forge sysroot_linux-64=2.28 libstdcxx patchelf
    libc=$(echo ${folder}/conda/*/sysroot/lib64)
    # In any other order, the result crashes.
    conda/bin/patchelf --force-rpath --set-rpath $libc:${folder}/conda/lib node
    conda/bin/patchelf --set-interpreter $libc/ld-linux-x86-64.so.2 node`);
  return join(folder, "node");
}

test("an upgrade disturbs no task, and the old release then refuses the folder as newer", async (t) => {
  const [old, node, [port]] = [buildLastRelease(), await oldNode(), await freePorts(1)];
  const libc = await run([node, "-p", "process.report.getReport().header.glibcVersionRuntime"]);
  assert.equal(libc.output, "2.28\n");
  const folder = tempDir({ "agent.hcl": `ports { http = ${port} }\nplugin "raw_exec" { config { enabled = true } }` });
  const flags = ["agent", "--no-cgroups", "--config", `${folder}/agent.hcl`, "--data-dir", `${folder}/data`];
  async function startAgent(...command: string[]) {
    const agent = start([...command, ...flags]);
    t.after(() => agent.stop("SIGKILL"));
    await agent.waitForOutput(/agent ready/);
    return agent;
  }
  async function call(path: string, body?: object) {
    const headers = { "X-Nomad-Token": readFileSync(`${folder}/data/client/api.token`, "utf8").trim() };
    const reply = await fetch(`http://127.0.0.1:${port}/v1/${path}`, {
      method: body ? "PUT" : "GET",
      headers,
      body: JSON.stringify(body),
    });
    assert.equal(reply.status, 200, path);
    return reply.json();
  }
  const script = `echo $$ $PPID >>${folder}/$NOMAD_JOB_ID; i=0
    until [ -e ${folder}/$NOMAD_JOB_ID.end ] || [ ! -e ${folder} ]; do i=$((i+1)); echo $i; sleep 0.05; done; exit 42`;
  async function submit(ID: string): Promise<void> {
    const Tasks = [{ Name: "t", Driver: "raw_exec", Config: { command: "sh", args: ["-c", script] } }];
    const group = { Name: "g", Tasks, RestartPolicy: { Attempts: 0 }, Update: { MaxParallel: 0 } };
    await call("jobs", { Job: { ID, UI: { Description: "é".repeat(100_000) }, TaskGroups: [group] } });
    await waitFor(async () => (await stateOf(ID)).State === "running" && existsSync(`${folder}/${ID}`));
  }
  const stateOf = async (job: string) => (await call(`job/${job}/allocations`))[0].TaskStates.t;
  const end = (job: string): void => writeFileSync(`${folder}/${job}.end`, "");
  const exited42 = (job: string) =>
    waitFor(async () => (await stateOf(job)).Events.some(({ ExitCode }) => ExitCode === 42));
  const long = "a-name-that-lmdb-encodes-in-another-way-as-its-key-is-over-64-long";

  const first = await startAgent(old);
  for (const job of [long, "ending"]) await submit(job);
  const before = await Promise.all([call(`job/${long}`), stateOf(long)]);
  await first.stop("SIGKILL");
  end("ending");

  const second = await startAgent(node, cli);
  assert.deepEqual(await Promise.all([call(`job/${long}`), stateOf(long)]), before);
  await exited42("ending");
  await submit("later");
  const [, keeper] = readFileSync(`${folder}/${long}`, "utf8").split(" ");
  assert.equal(readFileSync(`${folder}/later`, "utf8").split(" ")[1], keeper);
  for (const job of [long, "later"]) {
    end(job);
    await exited42(job);
  }
  const [{ ID }] = await call(`job/${long}/allocations`);
  const lines = readFileSync(`${folder}/data/alloc/${ID}/alloc/logs/t.stdout.0`, "utf8").trim().split("\n");
  assert.ok(lines.length > 1 && lines.every((line, at) => line === `${at + 1}`));
  await second.stop("SIGTERM");
  await waitFor(() => !existsSync(`/proc/${Number(keeper)}/fd/0`));

  const third = await startAgent(node, cli);
  await submit("on-a-new-keeper");
  end("on-a-new-keeper");
  await exited42("on-a-new-keeper");
  await third.stop("SIGTERM");
  assert.match((await run([old, ...flags])).output, /format 2, from a newer cgwarden/);
});
