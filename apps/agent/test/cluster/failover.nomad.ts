// nomad: 1.11.3
// timeout: 900
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "@cgwarden/vm/host";
import { ClientNode, jobFile } from "./client-node.ts";
import { Servers } from "./servers.ts";

/** A heartbeat lasts up to 4 s here, and 10 s of grace follow. A new leader allows 15 s in place of five minutes. */
const PAST_A_HEARTBEAT_MS = 20_000;
const SPREAD = 'spread {\nattribute = "${node.unique.id}"\n}';

const servers = new Servers("1.11.3");
const nodes = ["a", "b", "c"].map((name) => new ClientNode(servers, name));
const [victim] = nodes;
const tasks = (job: string, among = nodes) => among.flatMap((node) => node.tasks(job));
const allReady = () => Promise.all(nodes.map((node) => node.hasStatus("ready")));

/** Each allocation that the servers count as running has exactly one process, and there is no other. */
async function reconciled(job: string, count: number) {
  await waitFor(
    async () => {
      const running = (await servers.allocations(job, "running", count)).map(({ ID }) => ID);
      assert.deepEqual(
        tasks(job)
          .map(({ allocation }) => allocation)
          .sort(),
        running.sort(),
      );
      return true;
    },
    { intervalMs: 500 },
  );
  return tasks(job);
}

/** The scheduler does not replace a disconnected allocation while its deployment is still under way. */
async function deploy(job: string, count: number, group: string) {
  await servers.submit(jobFile(job, { count, group }));
  await waitFor(async () => (await servers.api(`job/${job}/deployment`))?.Status === "successful", { intervalMs: 250 });
}

before(async () => {
  await servers.start({ count: 3, config: 'server { failover_heartbeat_ttl = "15s" }' });
  await Promise.all(nodes.map((node) => node.join()));
  await deploy("web", 6, SPREAD);
});
after(() => Promise.all([...nodes.map((node) => node.destroy()), servers.stop()]));

test("killing the leader loses no task", async () => {
  const before = await reconciled("web", 6);
  const leader = await servers.leader();
  await leader.kill();
  await servers.leader();
  await sleep(PAST_A_HEARTBEAT_MS);
  assert.deepEqual(await reconciled("web", 6), before);
  leader.start();
  await waitFor(async () => (await fetch(`${leader.http}/v1/nodes`)).ok);
});

test("nodes move to servers that they discovered when the configured one dies", async () => {
  const before = tasks("web");
  await servers.all[0].kill();
  await servers.leader();
  await servers.submit(jobFile("probe", { type: "sysbatch", script: "true" }));
  await servers.allocations("probe", "complete", 3);
  assert.deepEqual(await reconciled("web", 6), before);
  servers.all[0].start();
  await waitFor(async () => (await fetch(`${servers.all[0].http}/v1/nodes`)).ok);
});

test("an agent that is killed and returns at once keeps its tasks", async () => {
  const before = tasks("web");
  await victim.process?.stop("SIGKILL");
  await (await victim.start()).waitForOutput(/Registered/);
  assert.deepEqual(await reconciled("web", 6), before);
});

test("an agent that returns late stops what was replaced, and keeps what may reconnect", async () => {
  const patient = `${SPREAD}\ndisconnect {\nlost_after = "1h"\nreconcile = "keep_original"\n}`;
  await deploy("patient", 3, patient);
  const originals = await reconciled("patient", 3);
  const [replaced, others] = [victim.tasks("web"), tasks("web", nodes.slice(1))];
  assert.ok(replaced.length > 0 && victim.tasks("patient").length > 0);
  await victim.process?.stop("SIGKILL");
  await waitFor(() => tasks("web", nodes.slice(1)).length === 6 && tasks("patient", nodes.slice(1)).length === 3);
  assert.deepEqual(victim.tasks("web"), replaced);

  await victim.join();
  const now = (await reconciled("web", 6)).map(({ pid }) => pid);
  assert.ok(others.every(({ pid }) => now.includes(pid)) && !replaced.some(({ pid }) => now.includes(pid)));
  assert.deepEqual(await reconciled("patient", 3), originals);
});

test("losing all servers for longer than a heartbeat stops only the job that asks for that, until they return", async () => {
  await deploy("timid", 1, 'disconnect {\nstop_on_client_after = "3s"\n}');
  await reconciled("timid", 1);
  const before = tasks("web");
  await servers.stop();
  await sleep(PAST_A_HEARTBEAT_MS);
  assert.deepEqual(tasks("web"), before);
  assert.deepEqual(tasks("timid"), []);

  for (const server of servers.all) server.start();
  await servers.leader();
  await sleep(PAST_A_HEARTBEAT_MS + 10_000);
  await allReady();
  assert.deepEqual(await reconciled("web", 6), before);
  await reconciled("timid", 1);
});

test("after a power cut, a node does not start again what was replaced meanwhile", async () => {
  const node = nodes.find((candidate) => candidate.tasks("web").length > 0) ?? assert.fail();
  const ids = node.tasks("web").map(({ allocation }) => allocation);
  await node.destroy();
  await waitFor(() => tasks("web").length === 6);
  await node.join();
  await reconciled("web", 6);
  for (const id of ids) {
    const { Events } = await waitFor(async () => {
      const { work } = (await servers.api(`allocation/${id}`)).TaskStates;
      return work.State === "dead" && work;
    });
    assert.equal(Events.filter(({ Type }) => Type === "Started").length, 1);
  }
});
