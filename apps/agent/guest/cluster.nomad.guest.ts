// full: stacked
// nomad: 1.11.3
// timeout: 400
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { waitFor } from "@cgwarden/vm/guest";
import { ClientNode, jobFile } from "../test/cluster/client-node.ts";
import { Servers } from "../test/cluster/servers.ts";

const servers = new Servers("1.11.3");
const node = new ClientNode(servers, "stacked", { cgroups: true });

async function coresOf(job: string): Promise<string | undefined> {
  const { pid } = await waitFor(() => node.tasks(job)[0], { intervalMs: 500 });
  return /Cpus_allowed_list:\s*(\S+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
}

before(async () => {
  await servers.start({ config: 'server { heartbeat_grace = "2m" }' });
  await node.join();
});
after(() => Promise.all([node.destroy(), servers.stop()]));

test("a cores = 1 job is pinned to the core that the server chose, and others keep off it", async () => {
  await servers.submit(jobFile("sharer"));
  await servers.submit(jobFile("owner", { resources: "cores = 1\nmemory = 32" }));
  const [{ ID }] = await servers.allocations("owner", "running", 1);
  const { ReservedCores } = (await servers.api(`allocation/${ID}`)).AllocatedResources.Tasks.work.Cpu;
  assert.deepEqual(ReservedCores, [0]);
  assert.equal(await coresOf("owner"), "0");
  assert.equal(await coresOf("sharer"), "1-3");
});

test("an OOM kill reaches the server as oom_killed", async () => {
  const group = 'restart {\nattempts = 0\nmode = "fail"\n}\nreschedule {\nattempts = 0\n}';
  await servers.submit(jobFile("hog", { type: "batch", group, script: "exec tail /dev/zero" }));
  const [{ TaskStates }] = await servers.allocations("hog", "failed", 1);
  const { Details } = TaskStates.work.Events.find(({ Type }) => Type === "Terminated");
  assert.equal(Details.oom_killed, "true");
});
