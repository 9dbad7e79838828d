// nomad: 1.7.7 1.9.7 1.11.3
// timeout: 900
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { run, start, waitFor } from "@cgwarden/vm/host";
import { ClientNode, jobFile } from "./client-node.ts";
import { Servers } from "./servers.ts";

const web = (version: string, extra = "") =>
  jobFile("web", {
    count: 2,
    group: `network {\nport "http" {}\n}\n${extra}`,
    script: `echo ${version} on $NOMAD_PORT_http; head -c 3000000 /dev/urandom >local/big; exec sleep 900`,
  });

for (const version of ["1.7.7", "1.9.7", "1.11.3"]) {
  describe(`Nomad ${version}`, () => {
    const servers = new Servers(version);
    const [first, second] = [new ClientNode(servers, "first"), new ClientNode(servers, "second")];
    const someAllocation = async () => (await servers.allocations("web", "running", 2))[0].ID;
    const pids = () => first.tasks("web").map(({ pid }) => pid);
    const deploy = async (input: string) =>
      assert.match(await servers.nomad(["job", "run", "-"], { input }), /Deployment completed successfully/);

    before(async () => {
      await servers.start();
      await first.join();
    });
    after(() => Promise.all([first.destroy(), second.destroy(), servers.stop()]));

    test("job run ends in a successful deployment", () => deploy(web("one")));

    test("logs show the port that the server chose, and can be followed", async () => {
      const id = await someAllocation();
      const [{ Value }] = (await servers.api(`allocation/${id}`)).AllocatedResources.Shared.Ports;
      assert.equal(await servers.nomad(["alloc", "logs", id]), `one on ${Value}\n`);
      const follower = start([servers.program, "alloc", "logs", "-f", "-stdout", id], { env: servers.env });
      await follower.waitForOutput(/one on/).finally(() => follower.stop());
    });

    test("files are listed and read, and none outside the allocation", async () => {
      const id = await someAllocation();
      assert.match(await servers.nomad(["alloc", "fs", id, "work/local"]), /-rw.* 2\.9 MiB .*big/);
      const response = await fetch(`${servers.address}/v1/client/fs/cat/${id}?path=work/local/big`);
      const stored = readFileSync(`${first.folder}/data/alloc/${id}/work/local/big`);
      assert.ok(stored.equals(Buffer.from(await response.arrayBuffer())));
      assert.notEqual((await servers.attempt(["alloc", "fs", id, "../../../client.hcl"])).code, 0);
    });

    test("exec carries megabytes of input and returns the exit code", async () => {
      const input = randomBytes(1_000_000).toString("hex");
      const argv = ["alloc", "exec", "-t=false", await someAllocation(), "/bin/sh", "-c", "sha256sum; exit 3"];
      const result = await servers.attempt(argv, { input });
      assert.equal(result.stdout, `${createHash("sha256").update(input).digest("hex")}  -\n`, result.output);
      assert.equal(result.code, 3);
    });

    test("exec gives a terminal of the caller's size", async () => {
      const inside = `tty; until [ "$(stty size)" = "31 97" ]; do sleep 0.1; done; echo sized`;
      const line = `stty rows 31 cols 97; ${servers.program} alloc exec -t ${await someAllocation()} /bin/sh -c '${inside}'`;
      const result = await run(["script", "-qec", line, "/dev/null"], { env: servers.env, timeoutMs: 30_000 });
      assert.match(result.output, /\/dev\/pts\/\d+.*sized/s);
    });

    test("alloc status and node status show usage", async () => {
      const status = await servers.nomad(["alloc", "status", "-stats", await someAllocation()]);
      assert.match(status, /[1-9][\d.]* [KM]iB\/32 MiB/);
      assert.match(
        await servers.nomad(["node", "status", "-stats", first.id]),
        /Host Resource Utilization\n.*\n\d+\/\d+ MHz/,
      );
    });

    test("restart and signal reach the task", async () => {
      const id = await someAllocation();
      const events = async () => (await servers.api(`allocation/${id}`)).TaskStates.work;
      await servers.nomad(["alloc", "signal", "-s", "SIGCONT", id]);
      await waitFor(async () => (await events()).Events.some(({ Type }) => Type === "Signaling"));
      await servers.nomad(["alloc", "restart", id]);
      await waitFor(async () => (await events()).Restarts === 1 && pids().length === 2);
    });

    test("an update in place keeps the processes, and a rolling update replaces them", async () => {
      const before = pids();
      await deploy(web("one", "restart {\nattempts = 7\n}"));
      assert.deepEqual(pids(), before);
      await deploy(web("two"));
      assert.match(await servers.nomad(["alloc", "logs", await someAllocation()]), /^two on/);
      await waitFor(() => pids().length === 2);
      assert.ok(pids().every((pid) => !before.includes(pid)));
    });

    test("an ended allocation is collected on request", async () => {
      const [{ ID }] = await servers.allocations("web", "complete", 2);
      assert.ok(existsSync(`${first.folder}/data/alloc/${ID}`));
      await servers.api(`client/allocation/${ID}/gc`);
      assert.ok(!existsSync(`${first.folder}/data/alloc/${ID}`));
    });

    test("an allocation that needs what we lack fails with an event naming it", async () => {
      const group = "reschedule {\nattempts = 0\n}";
      await servers.submit(
        jobFile("needy", { type: "batch", group, task: 'artifact {\nsource = "s3::http://127.0.0.1:1/a"\n}' }),
      );
      const [{ TaskStates }] = await servers.allocations("needy", "failed", 1);
      assert.match(
        TaskStates.work.Events.map(({ DisplayMessage }) => DisplayMessage).join(),
        /artifact, the scheme "s3"/,
      );
    });

    test("the child of a periodic job runs, with its template and a limit that Nomad passes through", async () => {
      const task = 'template {\ndata = "on {{ env \\"node.unique.name\\" }}"\ndestination = "local/note"\n}';
      const input = jobFile("nightly", { type: "batch", script: "cat local/note", task })
        .replace('group "main"', 'periodic {\ncrons = ["0 0 1 1 *"]\n}\ngroup "main"')
        .replace("command =", "pids_limit = 50\ncommand =");
      await servers.nomad(["job", "run", "-"], { input });
      const { EvalID } = await servers.api("job/nightly/periodic/force", {});
      const [{ ID }] = await servers.allocations((await servers.api(`evaluation/${EvalID}`)).JobID, "complete", 1);
      assert.equal(await servers.nomad(["alloc", "logs", ID]), "on first");
    });

    test("a canary waits beside the old version until it is promoted", async () => {
      const canary = (version: string) =>
        jobFile("canary", { task: `env {\nV = "${version}"\n}` }).replace("update {", "update {\ncanary = 1");
      await deploy(canary("one"));
      await servers.submit(canary("two"));
      await waitFor(async () => (await servers.api("job/canary/deployment")).TaskGroups.main.PlacedCanaries?.length);
      await waitFor(async () => (await servers.api("job/canary/deployment")).TaskGroups.main.HealthyAllocs === 1);
      assert.equal(first.tasks("canary").length, 2);
      await servers.nomad(["job", "promote", "-detach", "canary"]);
      await waitFor(() => first.tasks("canary").length === 1);
    });

    test("the local API serves reads and sends job writes to the servers", async () => {
      const headers = { "X-Nomad-Token": readFileSync(`${first.folder}/data/client/api.token`, "utf8").trim() };
      const local = await (await fetch(`${first.http}/v1/allocations`, { headers })).text();
      assert.ok(local.includes(await someAllocation()), local);
      const write = await fetch(`${first.http}/v1/job/web`, { method: "DELETE", headers });
      assert.ok(write.status >= 400);
      assert.match(await write.text(), /server/i);
    });

    test("a system job runs on every node, also one that joins later", async () => {
      await servers.nomad(["job", "run", "-"], { input: jobFile("everywhere", { type: "system" }) });
      await second.join();
      await servers.allocations("everywhere", "running", 2);
      await waitFor(() => [first, second].every((node) => node.tasks("everywhere").length === 1));
    });

    test("a drain moves the services one by one, long before its deadline", async () => {
      assert.match(
        await servers.nomad(["node", "drain", "-enable", "-yes", "-deadline=1h", first.id]),
        /Drain complete/,
      );
      await waitFor(() => second.tasks("web").length === 2 && pids().length + first.tasks("everywhere").length === 0);
    });

    test("what the servers collect, the node removes", async () => {
      const [{ allocation }] = second.tasks("web");
      await servers.nomad(["job", "stop", "-purge", "-detach", "web"]);
      await waitFor(
        async () => {
          await servers.api("system/gc", {}, "PUT");
          return !existsSync(`${second.folder}/data/alloc/${allocation}`);
        },
        { intervalMs: 1000 },
      );
      assert.deepEqual(second.tasks("web"), []);
    });
  });
}
